// From format 2, whose results had no version, options or tables, to format 3.

//: worlds
MATCH (w:World) WHERE w.world IS NOT NULL AND w.state IS NOT NULL AND coalesce(w.format, 0) < 3
RETURN w.world AS world
ORDER BY world

//: set_rows
MATCH (d) WHERE elementId(d) = $node
SET d.rows = $rows, d.size = $size

//: record_events
MATCH (w:World {world: $world})
WHERE EXISTS {
    MATCH (c:Community {world: $world})-[:CHANGED]->()
    WHERE c.activity IS NOT NULL AND c.id IS NOT NULL
}
MERGE (r:Result {world: $world, kind: 'events'})
SET r.of = 'graph', r.properties = [], r.finished = true, r.revision = w.revision

//: results
MATCH (r:Result {world: $world}) WHERE r.kind IS NOT NULL AND r.options IS NULL
OPTIONAL MATCH (f:Forecast {world: $world, kind: r.kind})
RETURN r.kind AS kind, f.horizon.seconds AS horizon

//: set_provenance
MATCH (r:Result {world: $world, kind: $kind})
OPTIONAL MATCH (f:Forecast {world: $world, kind: $kind})
SET r.stamp = randomUUID(), r.version = '', r.options = $options, r.inputs = '',
    r.properties = r.properties + [name IN CASE $kind
        WHEN 'leavers' THEN ['forecast_established']
        WHEN 'guilds' THEN ['forecast_members_at_stake']
        ELSE []
    END WHERE NOT name IN r.properties],
    r.reaches_end = true, r.lasting = $kind IN ['teams', 'events'],
    r.start = coalesce(r.start.epochSeconds, 0),
    r.end = coalesce(r.end.epochSeconds, f.at.epochSeconds, 1)

//: complete_leavers
// Format 1 did not store this, nor the next.
MATCH (p:Player {world: $world})
WHERE p.id IS NOT NULL AND p.leave_probability IS NOT NULL AND p.forecast_established IS NULL
WITH p LIMIT $limit SET p.forecast_established = true RETURN count(*) AS done

//: complete_guilds
MATCH (g:Guild {world: $world})
WHERE g.id IS NOT NULL AND g.forecast_members_at_stake IS NULL
  AND g.forecast_fail_probability * g.forecast_members IS NOT NULL
WITH g LIMIT $limit
SET g.forecast_members_at_stake = g.forecast_fail_probability * g.forecast_members
RETURN count(*) AS done

//: clear_former_teams
MATCH (t:FormerTeam {world: $world}) WHERE t.id IS NOT NULL AND t.guilds IS NOT NULL
WITH t LIMIT $limit REMOVE t.guilds RETURN count(*) AS done

//: runs
MATCH (r:Run {world: $world}) WHERE r.activity IS NOT NULL AND r.asked IS NULL
RETURN r {.activity, .method, .seed, .resolution, .max_size, .window_seconds, .step_seconds,
          start: r.start.epochSeconds, reached: r.reached.epochSeconds,
          outdated_from: r.outdated_from.epochSeconds} AS run

//: set_asked
MATCH (r:Run {world: $world, activity: $activity})
SET r.asked = $asked

//: finish_world
// Sessions are recovered by other rules now. They stay as they are until the next load or update.
MATCH (w:World {world: $world})
SET w.format = 3
WITH w
MATCH (d:TraceDay {world: $world, source: 'presence', activity: ''}) WHERE d.day IS NOT NULL
SET d.pending = true
