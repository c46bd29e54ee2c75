// Who is in a community at a date, and from which guild?
// Needs `guildgraph detect`.
// Each activity numbers its own communities, so give the activity too.
// Roles: activity=activity player=player guild=guild
WITH datetime(coalesce($at, '9999-01-01T00:00Z')) AS at
MATCH (c:Community {world: $world, id: toInteger($community)})<-[stay:IN_COMMUNITY]-(p)
WHERE c.activity = coalesce($activity, c.activity) AND stay.start <= at < stay.until
OPTIONAL MATCH (p)-[m:MEMBER_OF]->(g) WHERE m.start <= at < m.until
RETURN c.activity AS activity, p.id AS player, g.id AS guild, stay.start AS since
ORDER BY activity, player
