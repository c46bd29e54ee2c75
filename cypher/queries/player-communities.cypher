// Which communities has a player been in?
// Needs `guildgraph detect`.
// Roles: activity=activity community=community
MATCH (:Player {world: $world, id: toString($player)})-[m:IN_COMMUNITY]->(c:Community)
WHERE c.activity = coalesce($activity, c.activity)
RETURN c.activity AS activity, c.id AS community, m.start AS start, m.end AS end
ORDER BY activity, start
