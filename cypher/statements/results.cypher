// A Result names the properties that one kind of prediction or forecast put on players or guilds.
// One that is `of` the graph has a file of statements named after its kind, with an `erase`.

//: record
MATCH (w:World {world: $world})
MERGE (r:Result {world: $world, kind: $kind})
SET r.of = $of, r.properties = $properties, r.finished = $finished, r.revision = w.revision,
    r.version = randomUUID()
WITH r
MATCH (f:Forecast {world: $world, kind: $kind}) WHERE NOT $finished
DETACH DELETE f

//: unfinished
MATCH (r:Result {world: $world}) WHERE r.kind IS NOT NULL AND NOT r.finished
RETURN r.kind AS kind, r.of AS of, r.properties AS properties

//: discard_all
MATCH (r:Result {world: $world}) WHERE r.kind IS NOT NULL
SET r.finished = false

//: delete
MATCH (r:Result {world: $world, kind: $kind})
OPTIONAL MATCH (f:Forecast {world: $world, kind: $kind})
DETACH DELETE r, f

//: set_period
MATCH (r:Result {world: $world, kind: $kind})
SET r.start = datetime({epochSeconds: $start, timezone: 'Z'}),
    r.end = datetime({epochSeconds: $end, timezone: 'Z'})

//: finished
MATCH (w:World {world: $world}), (r:Result {world: $world}) WHERE r.kind IS NOT NULL AND r.finished
RETURN r.kind AS kind, r.revision <> w.revision AS outdated
UNION ALL
MATCH (r:Run {world: $world}) WHERE r.activity IS NOT NULL
WITH count(r) AS runs, count(r.outdated_from) > 0 AS outdated WHERE runs > 0
RETURN 'communities' AS kind, outdated

//: versions
MATCH (r:Result {world: $world}) WHERE r.kind IS NOT NULL RETURN r.version AS version
UNION ALL
MATCH (r:Run {world: $world}) WHERE r.activity IS NOT NULL AND r.finished RETURN r.revision AS version
