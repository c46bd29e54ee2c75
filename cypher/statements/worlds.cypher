//: state
MATCH (w:World {world: $world})
RETURN w.state AS state, w.revision AS revision

//: names
MATCH (w:World) WHERE w.world IS NOT NULL AND w.state IS NOT NULL
RETURN w.world AS world, w.state AS state
ORDER BY world

//: sizes
RETURN COUNT { MATCH (p:Player {world: $world}) WHERE p.id IS NOT NULL } AS players,
       COUNT { MATCH (g:Guild {world: $world}) WHERE g.id IS NOT NULL } AS guilds

//: activity_names
MATCH (a:Activity {world: $world}) WHERE a.name IS NOT NULL
RETURN a.name AS name, EXISTS { (a)<-[:OF]-() } AS has_sessions, a.stance AS stance
ORDER BY name

//: kept_extent
CALL () {
    MATCH (d:TraceDay {world: $world, source: $source, activity: $activity})
    WHERE d.day IS NOT NULL
    RETURN d.start.epochSeconds AS start ORDER BY d.world, d.source, d.activity, d.day LIMIT 1
}
CALL () {
    MATCH (d:TraceDay {world: $world, source: $source, activity: $activity})
    WHERE d.day IS NOT NULL
    RETURN d.end.epochSeconds AS end
    ORDER BY d.world DESC, d.source DESC, d.activity DESC, d.day DESC LIMIT 1
}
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

//: set_stance
MATCH (a:Activity {world: $world, name: $activity})
SET a.stance = $stance

//: delete_activity
MATCH (a:Activity {world: $world, name: $activity})
DETACH DELETE a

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
