//: add
UNWIND range(0, size($guild) - 1) AS i
MATCH (a:Guild {world: $world, id: $guild[i]}), (b:Guild {world: $world, id: $other[i]})
CREATE (a)-[:RELATED {
    relation: $relation[i], change: $change[i], pairs: $pairs[i], expected: $expected[i],
    since: CASE WHEN $since[i] < $forever
           THEN datetime({epochSeconds: $since[i], timezone: 'Z'}) END,
    pairs_last_week: $pairs_last_week[i], pairs_week_before: $pairs_week_before[i],
    evidence: $evidence[i]
}]->(b)

//: erase
MATCH (g:Guild {world: $world})-[r:RELATED]->() WHERE g.id IS NOT NULL
WITH r LIMIT $limit DELETE r RETURN count(*) AS done
