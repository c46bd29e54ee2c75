//: ensure
UNWIND $id AS id
MERGE (p:Player {world: $world, id: id})
RETURN collect(elementId(p)) AS node

//: all
MATCH (p:Player {world: $world}) WHERE p.id >= $first
WITH p ORDER BY p.world, p.id SKIP $skip LIMIT $limit
RETURN collect(p.id) AS player, collect(elementId(p)) AS node

//: without_ties
UNWIND $id AS id
MATCH (p:Player {world: $world, id: id})
WHERE p.seconds_online IS NULL AND NOT EXISTS { (p)-[:PLAYED|INTERACTED|LINKED|MEMBER_OF]-() }
RETURN collect(id) AS id

//: delete
UNWIND $id AS id
MATCH (p:Player {world: $world, id: id})
OPTIONAL MATCH (p)-[:IN_COMMUNITY]->(c)
WITH p, collect(DISTINCT c) AS communities
DETACH DELETE p
WITH communities
UNWIND communities AS c
WITH DISTINCT c WHERE NOT EXISTS { (c)<-[:IN_COMMUNITY]-() }
DETACH DELETE c
