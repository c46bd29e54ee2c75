// A session counts at its last second, so a period holds those with start < s.end <= end.

//: played
MATCH (s:Session {world: $world, activity: $activity})
WHERE datetime({epochSeconds: $first, timezone: 'Z'}) <= s.end
  AND s.end <= datetime({epochSeconds: $end, timezone: 'Z'})
WITH s ORDER BY s.world, s.activity, s.end SKIP $skip LIMIT $limit
CALL (s) {
    MATCH (s)<-[r:PLAYED]-(p)
    RETURN collect(p.id) AS players,
           collect(r.start.epochSeconds) AS starts, collect(r.end.epochSeconds) AS ends
}
RETURN collect(elementId(s)) AS node, collect(s.id) AS session,
       collect(s.end.epochSeconds) AS ended,
       collect(coalesce(s.zone, '')) AS zone, collect(coalesce(s.side, '')) AS side,
       collect(coalesce(s.certainty, 1.0)) AS certainty,
       collect(players) AS player, collect(starts) AS start, collect(ends) AS end

//: first
MATCH (s:Session {world: $world, activity: $activity})
WHERE datetime({epochSeconds: $start, timezone: 'Z'}) < s.end
  AND s.end <= datetime({epochSeconds: $end, timezone: 'Z'})
RETURN s.end.epochSeconds - 1 AS time ORDER BY s.world, s.activity, s.end LIMIT 1

//: create
MERGE (a:Activity {world: $world, name: $activity})
WITH a
UNWIND range(0, size($id) - 1) AS i
CREATE (s:Session {
    world: $world, id: $id[i], activity: $activity, zone: $zone[i], side: $side[i],
    certainty: $certainty[i],
    start: datetime({epochSeconds: $start[i], timezone: 'Z'}),
    end: datetime({epochSeconds: $end[i], timezone: 'Z'})
})-[:OF]->(a)
WITH s, i
UNWIND range($first[i], $first[i + 1] - 1) AS j
MATCH (p) WHERE elementId(p) = $player[j]
CREATE (p)-[:PLAYED {
    start: datetime({epochSeconds: $arrived[j], timezone: 'Z'}),
    end: datetime({epochSeconds: $left[j], timezone: 'Z'})
}]->(s)

//: annotated
// Those to which users have added a property, a label or a relationship.
UNWIND $node AS node
MATCH (s) WHERE elementId(s) = node
  AND (size(labels(s)) > 1
    OR any(key IN keys(s)
           WHERE NOT key IN ['world', 'id', 'activity', 'zone', 'side', 'certainty',
                             'start', 'end'])
    OR EXISTS { (s)-[:!PLAYED&!OF]-() }
    OR EXISTS { (s)<-[r:PLAYED]-() WHERE size(keys(r)) > 2 })
RETURN collect(node) AS node

//: update
MATCH (s) WHERE elementId(s) = $node
SET s.id = $id[0], s.zone = $zone[0], s.side = $side[0], s.certainty = $certainty[0],
    s.start = datetime({epochSeconds: $start[0], timezone: 'Z'}),
    s.end = datetime({epochSeconds: $end[0], timezone: 'Z'})
WITH s
UNWIND range(0, size($player) - 1) AS j
MATCH (p) WHERE elementId(p) = $player[j]
MERGE (p)-[r:PLAYED {start: datetime({epochSeconds: $arrived[j], timezone: 'Z'})}]->(s)
SET r.end = datetime({epochSeconds: $left[j], timezone: 'Z'})
WITH s, collect(r) AS wanted
MATCH (s)<-[r:PLAYED]-() WHERE NOT r IN wanted
DELETE r

//: delete
UNWIND $node AS node
MATCH (s) WHERE elementId(s) = node
DETACH DELETE s
