// The cleaned rows of every load: one TraceDay for each world, source and UTC day.

//: days
MATCH (d:TraceDay {world: $world, source: $source, activity: $activity})
WHERE datetime({epochSeconds: $start}) <= d.day < datetime({epochSeconds: $end})
RETURN d.day.epochSeconds AS day, d.count AS count
ORDER BY day

//: rows
MATCH (d:TraceDay {world: $world, source: $source, activity: $activity})
WHERE datetime({epochSeconds: $start}) <= d.day < datetime({epochSeconds: $end})
RETURN d.day.epochSeconds AS day, d.rows AS rows
ORDER BY day

//: open_world
MERGE (w:World {world: $world})
SET w.state = 'loading', w.revision = coalesce(w.revision, 0) + 1,
    w.zones = coalesce($zones, w.zones)

//: keep_day
MERGE (d:TraceDay {
    world: $world, source: $source, activity: $activity, day: datetime({epochSeconds: $day})
})
SET d.rows = $rows, d.count = $count, d.pending = true,
    d.start = datetime({epochSeconds: $start}), d.end = datetime({epochSeconds: $end})

//: reopen_presence
MATCH (d:TraceDay {world: $world, source: 'presence', activity: ''})
WHERE d.day IS NOT NULL
SET d.pending = true

//: zones
OPTIONAL MATCH (w:World {world: $world})
RETURN w.zones AS zones

//: pending
MATCH (d:TraceDay {world: $world, pending: true})
RETURN d.source AS source, d.activity AS activity, d.day.epochSeconds AS day
ORDER BY source, activity, day

//: close_world
MATCH (w:World {world: $world})
SET w.state = 'ready'
WITH w
MATCH (d:TraceDay {world: $world, pending: true})
REMOVE d.pending
