// `until` repeats `end`, or is the year 9999 while there is none, because an index skips nulls.

//: since
MATCH (p)-[m:MEMBER_OF {world: $world}]->(g)
WHERE m.until >= datetime({epochSeconds: $since})
RETURN collect(p.id) AS player, collect(g.id) AS guild, collect(m.start.epochSeconds) AS start,
       collect(m.until.epochSeconds) AS end, collect(elementId(m)) AS relationship

//: ensure_guilds
UNWIND $guild AS id
MERGE (:Guild {world: $world, id: id})

//: create
UNWIND range(0, size($player) - 1) AS i
MATCH (p) WHERE elementId(p) = $player[i]
MATCH (g:Guild {world: $world, id: $guild[i]})
WITH p, g, i, datetime({epochSeconds: $end[i]}) AS until
CREATE (p)-[:MEMBER_OF {
    world: $world, start: datetime({epochSeconds: $start[i]}), until: until,
    end: CASE WHEN $end[i] < $forever THEN until END
}]->(g)

//: set_end
UNWIND range(0, size($relationship) - 1) AS i
MATCH ()-[m]->() WHERE elementId(m) = $relationship[i]
SET m.until = datetime({epochSeconds: $end[i]})
SET m.end = CASE WHEN $end[i] < $forever THEN m.until END

//: delete
UNWIND $relationship AS relationship
MATCH ()-[m]->() WHERE elementId(m) = relationship
DELETE m

//: delete_empty_guilds
MATCH (g:Guild {world: $world})
WHERE g.id IS NOT NULL AND NOT EXISTS { (g)--() }
DELETE g
