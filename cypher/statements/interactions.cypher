//: in_period
MATCH (s)-[r:INTERACTED {world: $world, activity: $activity}]->(t)
USING INDEX SEEK r:INTERACTED(world, activity, at)
WHERE datetime({epochSeconds: $first, timezone: 'Z'}) <= r.at
  AND r.at < datetime({epochSeconds: $end, timezone: 'Z'})
WITH s, r, t ORDER BY r.world, r.activity, r.at SKIP $skip LIMIT $limit
RETURN collect(r.at.epochSeconds) AS time, collect(s.id) AS source, collect(t.id) AS target,
       collect(r.count) AS stored, collect(elementId(r)) AS relationship

//: ties
// Reading both ends' `id` property would take half as long again as all the rest.
MATCH (s)-[r:INTERACTED {world: $world, activity: $activity}]->(t)
USING INDEX SEEK r:INTERACTED(world, activity, at)
WHERE datetime({epochSeconds: $first, timezone: 'Z'}) <= r.at
  AND r.at < datetime({epochSeconds: $end, timezone: 'Z'})
WITH s, r, t ORDER BY r.world, r.activity, r.at SKIP $skip LIMIT $limit
RETURN collect(r.at.epochSeconds) AS time, collect(elementId(s)) AS source,
       collect(elementId(t)) AS target, collect(r.count) AS count

//: first
MATCH ()-[r:INTERACTED {world: $world, activity: $activity}]->()
USING INDEX SEEK r:INTERACTED(world, activity, at)
WHERE datetime({epochSeconds: $start, timezone: 'Z'}) <= r.at
  AND r.at < datetime({epochSeconds: $end, timezone: 'Z'})
RETURN r.at.epochSeconds AS time ORDER BY r.world, r.activity, r.at LIMIT 1

//: ensure_activity
MERGE (:Activity {world: $world, name: $activity})

//: create
// Sources and targets are places in `$players`. Should one be deleted meanwhile, the write fails.
UNWIND $players AS node
OPTIONAL MATCH (p) WHERE elementId(p) = node
WITH collect([p]) AS players
UNWIND range(0, size($time) - 1) AS i
WITH i, players[$source[i]][0] AS s, players[$target[i]][0] AS t
CREATE (s)-[:INTERACTED {
    world: $world, activity: $activity,
    at: datetime({epochSeconds: $time[i], timezone: 'Z'}), count: $count[i]
}]->(t)

//: recount
UNWIND range(0, size($relationship) - 1) AS i
MATCH ()-[r]->() WHERE elementId(r) = $relationship[i]
SET r.count = $count[i]

//: delete
UNWIND $relationship AS relationship
MATCH ()-[r]->() WHERE elementId(r) = relationship
DELETE r
