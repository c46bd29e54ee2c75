//: add
UNWIND range(0, size($guild) - 1) AS i
MATCH (g:Guild {world: $world, id: $guild[i]})
OPTIONAL MATCH (other:Guild {world: $world, id: $other[i]})
CREATE (g)<-[:OUT_OF]-(m:Move {
    world: $world, id: $id[i],
    at: datetime({epochSeconds: $at[i], timezone: 'Z'}), event: $event[i],
    players: $players[i], guild_size: $guild_size[i], stayed: $stayed[i], expected: $expected[i],
    evidence: $evidence[i]
})
WITH m, other, $destinations[i] AS ids
CALL (m, ids) {
    UNWIND range(0, size(ids) - 1) AS place
    MATCH (host:Guild {world: $world, id: ids[place]})
    CREATE (m)-[:WENT_TO {rank: place + 1}]->(host)
}
WITH m, other WHERE other IS NOT NULL
CREATE (m)-[:INTO]->(other)

//: add_movers
UNWIND range(0, size($player) - 1) AS i
MATCH (:Guild {world: $world, id: $guild[i]})<-[:OUT_OF]-(m:Move {id: $id[i]})
MATCH (p:Player {world: $world, id: $player[i]})
CREATE (p)-[:MOVED {first: $first[i]}]->(m)

//: erase
// The limit counts movers, since a move may have thousands.
MATCH (m:Move {world: $world})
OPTIONAL MATCH (m)<-[:MOVED]-()
WITH m LIMIT $limit
WITH m, count(*) AS parts DETACH DELETE m RETURN sum(parts) AS done
