// The cleaned rows of every load. Each TraceDay is one pack of them.

//: packs
MATCH (d:TraceDay {world: $world, source: $source, activity: $activity})
WHERE datetime({epochSeconds: $start, timezone: 'Z'}) <= d.day
  AND d.day < datetime({epochSeconds: $end, timezone: 'Z'})
RETURN d {.source, .activity, .load, .count, .size, .hidden_by, .pending, .has_events, .added,
          day: d.day.epochSeconds, start: d.start.epochSeconds, end: d.end.epochSeconds} AS pack,
       elementId(d) AS node

//: all_packs
MATCH (d:TraceDay {world: $world})
WHERE d.source IS NOT NULL AND d.activity IS NOT NULL AND d.day IS NOT NULL
RETURN d {.source, .activity, .load, .count, .size, .hidden_by, .pending, .has_events, .added,
          day: d.day.epochSeconds, start: d.start.epochSeconds, end: d.end.epochSeconds} AS pack,
       elementId(d) AS node

//: pending_packs
MATCH (d:TraceDay {world: $world, pending: true})
RETURN d {.source, .activity, .load, .count, .size, .hidden_by, .pending, .has_events, .added,
          day: d.day.epochSeconds, start: d.start.epochSeconds, end: d.end.epochSeconds} AS pack,
       elementId(d) AS node

//: any_events
// Hidden packs count too, since the graph may still show what they gave.
MATCH (d:TraceDay {world: $world, has_events: true})
WHERE d.source IN ['presence', 'sessions']
  AND datetime({epochSeconds: $start, timezone: 'Z'}) <= d.day
  AND d.day < datetime({epochSeconds: $end, timezone: 'Z'})
RETURN 1 LIMIT 1

//: rows
UNWIND $nodes AS node
MATCH (d) WHERE elementId(d) = node
RETURN node, d.rows AS rows

//: add
UNWIND $packs AS pack
CREATE (d:TraceDay {world: $world})
SET d += pack {
    .*, day: datetime({epochSeconds: pack.day, timezone: 'Z'}),
    start: datetime({epochSeconds: pack.start, timezone: 'Z'}),
    end: datetime({epochSeconds: pack.end, timezone: 'Z'})
}

//: hide
MATCH (d) WHERE elementId(d) = $node
SET d.hidden_by = $hidden_by, d.pending = true

//: delete
UNWIND $nodes AS node
MATCH (d) WHERE elementId(d) = node
DETACH DELETE d
