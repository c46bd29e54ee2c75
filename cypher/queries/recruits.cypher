// Which players without a guild share a community with a guild's members at a date?
// Needs `guildgraph detect`.
// Roles: player=player activity=activity community=community
WITH datetime(coalesce($at, '9999-01-01T00:00Z')) AS at
MATCH (:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-(member)-[stay:IN_COMMUNITY]->(c)
WHERE m.start <= at < m.until AND stay.start <= at < stay.until
  AND c.activity = coalesce($activity, c.activity)
WITH at, c, count(member) AS members
MATCH (c)<-[stay:IN_COMMUNITY]-(p)
WHERE stay.start <= at < stay.until
  AND NOT EXISTS { (p)-[m:MEMBER_OF]->() WHERE m.start <= at < m.until }
RETURN p.id AS player, c.activity AS activity, c.id AS community, members
ORDER BY members DESC, player, activity
