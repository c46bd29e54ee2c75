//: of_player
MATCH (n:Player {world: $world}) WHERE n.id >= $first
WITH n ORDER BY n.world, n.id SKIP $skip LIMIT $limit
RETURN collect(n.id) AS id, collect([key IN $keys | n[key]]) AS values

//: of_guild
MATCH (n:Guild {world: $world}) WHERE n.id >= $first
WITH n ORDER BY n.world, n.id SKIP $skip LIMIT $limit
RETURN collect(n.id) AS id, collect([key IN $keys | n[key]]) AS values

//: set_on_player
UNWIND $rows AS row
MATCH (n:Player {world: $world, id: row[0]})
SET n += row[1]

//: set_on_guild
UNWIND $rows AS row
MATCH (n:Guild {world: $world, id: row[0]})
SET n += row[1]
