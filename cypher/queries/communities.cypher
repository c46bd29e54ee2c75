// Which communities are there at a date, and which guild has most members in each?
// Needs `guildgraph detect`.
// Roles: activity=activity community=community guild=main_guild share=main_share
WITH datetime(coalesce($at, '9999-01-01T00:00Z')) AS at
MATCH (a:Activity {world: $world}) WHERE a.name = coalesce($activity, a.name)
MATCH (p)-[stay:IN_COMMUNITY {world: $world, activity: a.name}]->(c)
WHERE stay.start <= at < stay.until
OPTIONAL MATCH (p)-[m:MEMBER_OF]->(g) WHERE m.start <= at < m.until
WITH c, g, count(p) AS members
ORDER BY g IS NULL, members DESC, g.id
WITH c, sum(members) AS players, count(g) AS guilds,
     head(collect({guild: g.id, members: members})) AS main
RETURN c.activity AS activity, c.id AS community, players, guilds, main.guild AS main_guild,
       CASE WHEN guilds > 0 THEN 1.0 * main.members / players END AS main_share
ORDER BY activity, players DESC, community
