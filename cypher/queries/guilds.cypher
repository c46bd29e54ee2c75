// Which guilds are there at a date, and how large are they?
// Roles: guild=guild
WITH datetime(coalesce($at, '9999-01-01T00:00Z')) AS at
MATCH (p)-[m:MEMBER_OF {world: $world}]->(g)
WHERE m.start <= at < m.until
RETURN g.id AS guild, count(p) AS members
ORDER BY members DESC, guild
