// The events of a run's communities. Each hangs on its window, and goes when that is redone.

//: erase
MATCH (c:Community {world: $world}) WHERE c.activity IS NOT NULL AND c.id IS NOT NULL
MATCH (c)-[r:CHANGED|BECAME]->()
WITH r LIMIT $limit
DELETE r
RETURN count(*) AS done

//: latest
UNWIND $activities AS activity
CALL (activity) {
    MATCH (w:RunWindow {world: $world, activity: activity})
    WHERE w.end IS NOT NULL AND EXISTS { (w)<-[:CHANGED]-() }
    RETURN w.end AS at ORDER BY w.world DESC, w.activity DESC, w.end DESC LIMIT 1
}
RETURN activity, at.epochSeconds AS at

//: add
UNWIND range(0, size($at) - 1) AS i
WITH i, datetime({epochSeconds: $at[i], timezone: 'Z'}) AS at
MATCH (c:Community {world: $world, activity: $activity[i], id: $community[i]})
MATCH (w:RunWindow {world: $world, activity: $activity[i], end: at})
CREATE (c)-[:CHANGED {
    kind: $event[i], at: at, players_before: $players_before[i], players_after: $players_after[i]
}]->(w)

//: add_links
UNWIND range(0, size($at) - 1) AS i
MATCH (earlier:Community {world: $world, activity: $activity[i], id: $earlier[i]})
MATCH (later:Community {world: $world, activity: $activity[i], id: $later[i]})
CREATE (earlier)-[:BECAME {
    world: $world, activity: $activity[i], kind: $kind[i], players: $players[i],
    at: datetime({epochSeconds: $at[i], timezone: 'Z'})
}]->(later)
