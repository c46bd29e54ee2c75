//: all
MATCH (s)-[r:LINKED {world: $world, activity: $activity}]->(t)
WHERE datetime({epochSeconds: $first, timezone: 'Z'}) <= r.start
WITH s, r, t ORDER BY r.world, r.activity, r.start SKIP $skip LIMIT $limit
RETURN collect(s.id) AS source, collect(t.id) AS target, collect(r.start.epochSeconds) AS start,
       collect(coalesce(r.end.epochSeconds, $forever)) AS end, collect(elementId(r)) AS relationship

//: any
MATCH ()-[r:LINKED {world: $world, activity: $activity}]->() WHERE r.start IS NOT NULL
RETURN 1 LIMIT 1

//: create
UNWIND range(0, size($start) - 1) AS i
MATCH (s) WHERE elementId(s) = $source[i]
MATCH (t) WHERE elementId(t) = $target[i]
CREATE (s)-[:LINKED {
    world: $world, activity: $activity, start: datetime({epochSeconds: $start[i], timezone: 'Z'}),
    end: CASE WHEN $end[i] < $forever THEN datetime({epochSeconds: $end[i], timezone: 'Z'}) END
}]->(t)

//: set_end
UNWIND range(0, size($relationship) - 1) AS i
MATCH ()-[r]->() WHERE elementId(r) = $relationship[i]
SET r.end = CASE WHEN $end[i] < $forever THEN datetime({epochSeconds: $end[i], timezone: 'Z'}) END
