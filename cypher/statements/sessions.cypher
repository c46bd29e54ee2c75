// A session counts at its last second, so a period holds those with start < s.end <= end.

//: played
MATCH (s:Session {world: $world, activity: $activity})
WHERE datetime({epochSeconds: $start}) < s.end <= datetime({epochSeconds: $end})
CALL (s) {
    MATCH (s)<-[r:PLAYED]-(p)
    RETURN collect(p.id) AS players,
           collect(r.start.epochSeconds) AS starts, collect(r.end.epochSeconds) AS ends
}
RETURN collect(elementId(s)) AS node, collect(s.id) AS session,
       collect(coalesce(s.zone, '')) AS zone,
       collect(players) AS player, collect(starts) AS start, collect(ends) AS end

//: any
MATCH (s:Session {world: $world, activity: $activity})
WHERE datetime({epochSeconds: $start}) < s.end <= datetime({epochSeconds: $end})
RETURN 1 LIMIT 1

//: create
MERGE (a:Activity {world: $world, name: $activity})
WITH a
UNWIND range(0, size($id) - 1) AS i
CREATE (s:Session {
    world: $world, id: $id[i], activity: $activity, zone: $zone[i],
    start: datetime({epochSeconds: $start[i]}), end: datetime({epochSeconds: $end[i]})
})-[:OF]->(a)
WITH s, i
UNWIND range($first[i], $first[i + 1] - 1) AS j
MATCH (p) WHERE elementId(p) = $player[j]
CREATE (p)-[:PLAYED {
    start: datetime({epochSeconds: $arrived[j]}), end: datetime({epochSeconds: $left[j]})
}]->(s)

//: delete
UNWIND $node AS node
MATCH (s) WHERE elementId(s) = node
DETACH DELETE s
