// A Result holds a result's provenance, and names the properties that it put on players or guilds.
// One that is `of` the graph has a file of statements named after its kind, some of which `erase`.
// Its tables are Parquet files, cut into ResultPart nodes that carry its stamp.

//: all
MATCH (r:Result {world: $world}) WHERE r.kind IS NOT NULL
RETURN r {.kind, .revision, .version, .options, .start, .end, .reaches_end, .inputs, .stamp,
          .finished, .unavailable} AS result

//: record
MERGE (r:Result {world: $world, kind: $kind})
SET r += $record

//: unfinished
MATCH (r:Result {world: $world}) WHERE r.kind = coalesce($kind, r.kind) AND NOT r.finished
RETURN r.kind AS kind, r.of AS of, r.properties AS properties

//: discard
MATCH (r:Result {world: $world}) WHERE r.kind = coalesce($kind, r.kind) AND r.stamp IS NOT NULL
SET r.finished = false

//: erased
MATCH (r:Result {world: $world, kind: $kind})
SET r.finished = true, r.stamp = null

//: add_parts
UNWIND $parts AS part
CREATE (p:ResultPart {world: $world, kind: $kind, stamp: $stamp})
SET p += part

//: parts
MATCH (p:ResultPart {world: $world, stamp: $stamp})
RETURN p.name AS name, elementId(p) AS node, coalesce(p.size, 0) AS size
ORDER BY p.first

//: parts_of_kind
MATCH (p:ResultPart {world: $world})
WHERE p.stamp IS NOT NULL AND p.kind = coalesce($kind, p.kind)
RETURN elementId(p) AS node, coalesce(p.size, 0) AS size
