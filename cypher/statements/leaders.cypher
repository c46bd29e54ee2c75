//: add
UNWIND range(0, size($player) - 1) AS i
MATCH (p:Player {world: $world, id: $player[i]}), (g:Guild {world: $world, id: $guild[i]})
CREATE (p)-[:LEADS {
    rank: $rank[i], contacts: $contacts[i], reliance: $reliance[i], expected: $expected[i],
    reasons: $reasons[i]
}]->(g)

//: add_followers
UNWIND range(0, size($player) - 1) AS i
MATCH (p:Player {world: $world, id: $player[i]}), (f:Player {world: $world, id: $followers[i]})
CREATE (f)-[:RELIES_ON]->(p)

//: erase
MATCH (p:Player {world: $world})-[r:LEADS|RELIES_ON]->() WHERE p.id IS NOT NULL
WITH r LIMIT $limit DELETE r RETURN count(*) AS done
