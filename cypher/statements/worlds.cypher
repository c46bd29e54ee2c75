//: state
MATCH (w:World {world: $world})
RETURN w.state AS state, w.revision AS revision, coalesce(w.last_load, 0) AS last_load,
       w.undoing IS NOT NULL AS undoing, w.forgetting IS NOT NULL AS forgetting,
       w.imported AS imported,
       head(COLLECT { MATCH (l:Load {world: $world, id: w.last_load}) RETURN l.loaded_at }) AS loaded_at

//: names
MATCH (w:World) WHERE w.world IS NOT NULL AND w.state IS NOT NULL
RETURN w.world AS world, w.state AS state
ORDER BY world

//: overview
MATCH (w:World) WHERE w.world IS NOT NULL AND w.state IS NOT NULL
RETURN w.world AS world, w.state AS state,
       COUNT { MATCH (p:Player {world: w.world}) WHERE p.id IS NOT NULL } AS players,
       COUNT { MATCH (g:Guild {world: w.world}) WHERE g.id IS NOT NULL } AS guilds,
       COLLECT {
           MATCH (a:Activity {world: w.world}) WHERE a.name IS NOT NULL RETURN a.name ORDER BY a.name
       } AS activities
ORDER BY world

//: sizes
RETURN COUNT { MATCH (p:Player {world: $world}) WHERE p.id IS NOT NULL } AS players,
       COUNT { MATCH (g:Guild {world: $world}) WHERE g.id IS NOT NULL } AS guilds

//: kept_extent
// The first and last day with rows may each have several packs.
CALL () {
    MATCH (d:TraceDay {world: $world, source: $source, activity: $activity})
    WHERE d.day IS NOT NULL AND d.hidden_by IS NULL
    RETURN d.day AS first ORDER BY d.world, d.source, d.activity, d.day LIMIT 1
}
CALL () {
    MATCH (d:TraceDay {world: $world, source: $source, activity: $activity})
    WHERE d.day IS NOT NULL AND d.hidden_by IS NULL
    RETURN d.day AS last ORDER BY d.world DESC, d.source DESC, d.activity DESC, d.day DESC LIMIT 1
}
UNWIND [first, last] AS day
MATCH (d:TraceDay {world: $world, source: $source, activity: $activity, day: day})
WHERE d.hidden_by IS NULL
WITH min(d.start.epochSeconds) AS start, max(d.end.epochSeconds) AS end WHERE start IS NOT NULL
RETURN start, end

//: observed_extent
CALL () {
    MATCH (d:OnlineDay {world: $world}) WHERE d.day IS NOT NULL
    RETURN d.observed_from[0].epochSeconds AS start ORDER BY d.world, d.day LIMIT 1
}
CALL () {
    MATCH (d:OnlineDay {world: $world}) WHERE d.day IS NOT NULL
    RETURN d.observed_to[-1].epochSeconds AS end ORDER BY d.world DESC, d.day DESC LIMIT 1
}
RETURN start, end

//: begin_drop
MATCH (w:World {world: $world})
SET w.state = 'dropping', w.revision = w.revision + 1

//: end_drop
MATCH (w:World {world: $world})
DETACH DELETE w

//: claim_for_simulation
MERGE (w:World {world: $world})
ON CREATE SET w.state = 'loading', w.revision = 0, w.simulated = $recipe
RETURN w.simulated = $recipe AS ours

//: simulated
RETURN EXISTS { (w:World {world: $world}) WHERE w.simulated IS NOT NULL } AS simulated
