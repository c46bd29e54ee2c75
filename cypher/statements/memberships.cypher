// `until` repeats `end`, or is the year 9999 while there is none, because an index skips nulls.

//: since
MATCH (p)-[m:MEMBER_OF {world: $world}]->(g)
WHERE m.until >= datetime({epochSeconds: $first, timezone: 'Z'})
WITH p, m, g ORDER BY m.world, m.until SKIP $skip LIMIT $limit
RETURN collect(p.id) AS player, collect(g.id) AS guild, collect(m.start.epochSeconds) AS start,
       collect(m.until.epochSeconds) AS end, collect(elementId(m)) AS relationship

//: create
UNWIND range(0, size($player) - 1) AS i
MATCH (p) WHERE elementId(p) = $player[i]
MERGE (g:Guild {world: $world, id: $guild[i]})
WITH p, g, i, datetime({epochSeconds: $end[i], timezone: 'Z'}) AS until
CREATE (p)-[:MEMBER_OF {
    world: $world, start: datetime({epochSeconds: $start[i], timezone: 'Z'}), until: until,
    end: CASE WHEN $end[i] < $forever THEN until END
}]->(g)

//: set_end
UNWIND range(0, size($relationship) - 1) AS i
MATCH ()-[m]->() WHERE elementId(m) = $relationship[i]
SET m.until = datetime({epochSeconds: $end[i], timezone: 'Z'})
SET m.end = CASE WHEN $end[i] < $forever THEN m.until END

//: pass_on
// Users' own properties move from a spell that goes to the one that takes its place.
UNWIND range(0, size($relationship) - 1) AS i
MATCH (p)-[old]->(g) WHERE elementId(old) = $relationship[i]
  AND any(key IN keys(old) WHERE NOT key IN ['world', 'start', 'end', 'until'])
MATCH (p)-[new:MEMBER_OF {start: datetime({epochSeconds: $start[i], timezone: 'Z'})}]->(g)
WITH old, new, new {.*, end: new.end} AS own
SET new += properties(old)
SET new += own

//: delete
UNWIND $relationship AS relationship
MATCH ()-[m]->(g) WHERE elementId(m) = relationship
DELETE m
WITH DISTINCT g WHERE NOT EXISTS { (g)<-[:MEMBER_OF]-() }
DETACH DELETE g
