//: ensure
UNWIND $id AS id
MERGE (p:Player {world: $world, id: id})
RETURN collect(elementId(p)) AS node

//: all
MATCH (p:Player {world: $world}) WHERE p.id IS NOT NULL
RETURN collect(p.id) AS player, collect(elementId(p)) AS node, collect(id(p)) AS serial

//: properties
MATCH (p:Player {world: $world}) WHERE p.id IS NOT NULL
RETURN collect([p.id] + [key IN $keys | p[key]]) AS rows

//: set
UNWIND $rows AS row
MATCH (p:Player {world: $world, id: row[0]})
SET p += row[1]
