// Where did a community come from, and what became of it?
// Needs `guildgraph analyze events`. Follows merges and splits in the order of their times, for up
// to three generations either way: -1 is a parent and 1 a child.
// Roles: activity=activity text=kind community=earlier,later
MATCH (c:Community {world: $world, id: toInteger($community)})
WHERE c.activity = coalesce($activity, c.activity)
CALL (c) {
    MATCH ()-[links:BECAME*1..3]->(c) RETURN links, links[0] AS link, -1 AS way
    UNION ALL
    MATCH (c)-[links:BECAME*1..3]->() RETURN links, links[-1] AS link, 1 AS way
}
WITH c, links, link, way
WHERE all(i IN range(1, size(links) - 1) WHERE links[i - 1].at < links[i].at)
WITH c, link, way, min(size(links)) AS steps
RETURN c.activity AS activity, way * steps AS generation, link.at AS at, link.kind AS kind,
       startNode(link).id AS earlier, endNode(link).id AS later, link.players AS players
ORDER BY activity, at, generation, earlier, later
