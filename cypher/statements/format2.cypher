// From format 1, whose TraceDay held all loads' rows of one day, to format 2.

//: drop_one_pack_a_day
DROP CONSTRAINT guildgraph_trace_day IF EXISTS

//: worlds
MATCH (w:World) WHERE w.world IS NOT NULL AND w.state IS NOT NULL AND w.format IS NULL
RETURN w.world AS world
ORDER BY world

//: number_packs
// Load 0 stands for one that is yet to be numbered.
MATCH (d:TraceDay {world: $world})
WHERE d.source IS NOT NULL AND d.activity IS NOT NULL AND d.day IS NOT NULL AND d.load IS NULL
WITH d LIMIT $limit
SET d.load = 0, d.size = $bytes_a_row * d.count
RETURN count(*) AS done

//: give_to_load
UNWIND $nodes AS node
MATCH (d) WHERE elementId(d) = node
SET d.load = $load

//: has_prediction
RETURN EXISTS {
    MATCH (p:Player {world: $world}) WHERE p.id IS NOT NULL AND p.predicted_confidence IS NOT NULL
} AS found

//: forecasts
MATCH (f:Forecast {world: $world}) RETURN f.kind AS kind

//: begin_build
MATCH (w:World {world: $world}) WHERE w.state = 'ready'
SET w.state = 'loading'

//: record_result
MATCH (w:World {world: $world})
MERGE (r:Result {world: $world, kind: $kind})
ON CREATE SET r.of = $of, r.properties = $properties, r.finished = true, r.revision = w.revision

//: mark_worlds
// Only a migration gives a world a format. Those that format 2 made must not pass for format 1.
MATCH (g:Guildgraph {format: 2}) WHERE g.upgrading IS NULL
MATCH (w:World) WHERE w.world IS NOT NULL AND w.state IS NOT NULL
SET w.format = 2
