// A SavedProperties node holds users' own properties of something whose rows a load has replaced.
// Its `saved_key` is the type or label, a player, an activity, the other end's id, and a start.

//: annotated
WITH datetime({epochSeconds: $start, timezone: 'Z'}) AS start,
     datetime({epochSeconds: $end, timezone: 'Z'}) AS end
CALL (start, end) {
    MATCH ()-[e:INTERACTED {world: $world}]->()
    WHERE e.activity IN $activities AND start <= e.at < end RETURN e
    UNION ALL
    MATCH ()-[e:LINKED {world: $world}]->()
    WHERE e.activity IN $activities AND e.start IS NOT NULL RETURN e
    UNION ALL
    MATCH ()<-[e:MEMBER_OF {world: $world}]-() WHERE e.until >= start RETURN e
    UNION ALL
    MATCH (s:Session {world: $world})<-[e:PLAYED]-()
    WHERE s.activity IN $activities AND start <= s.end < end RETURN e
}
WITH e, startNode(e) AS p, endNode(e) AS other
WHERE any(key IN keys(e) WHERE NOT key IN $ours)
RETURN [type(e), p.id, coalesce(e.activity, other.activity, ''),
        CASE type(e) WHEN 'PLAYED' THEN '' ELSE other.id END,
        toString(coalesce(e.at, e.start).epochSeconds)] AS key, properties(e) AS properties
UNION ALL
MATCH (s:Session {world: $world})
WHERE s.activity IN $activities AND datetime({epochSeconds: $start, timezone: 'Z'}) <= s.end
  AND s.end < datetime({epochSeconds: $end, timezone: 'Z'})
  AND any(key IN keys(s) WHERE NOT key IN $ours)
MATCH (s)<-[e:PLAYED]-(p)
WITH s, min([p.id, toString(e.start.epochSeconds)]) AS first
RETURN ['Session', first[0], s.activity, '', first[1]] AS key, properties(s) AS properties

//: players
UNWIND $id AS id
MATCH (p:Player {world: $world, id: id})
RETURN ['Player', id, '', '', ''] AS key, properties(p) AS properties

//: guilds
MATCH (g:Guild {world: $world}) WHERE g.id IS NOT NULL
RETURN ['Guild', '', '', g.id, ''] AS key, properties(g) AS properties

//: results_properties
MATCH (r:Result {world: $world}) WHERE r.kind IS NOT NULL
UNWIND r.properties AS name
RETURN collect(name) AS names

//: save
UNWIND range(0, size($key) - 1) AS i
MERGE (s:SavedProperties {world: $world, saved_key: $key[i]})
SET s += $properties[i]

//: all
MATCH (s:SavedProperties {world: $world}) WHERE s.saved_key IS NOT NULL
RETURN elementId(s) AS node, s.saved_key AS key

//: restore
UNWIND $node AS node
MATCH (s) WHERE elementId(s) = node
WITH s, s.saved_key AS key
CALL (key) {
    MATCH (e:Player {world: $world, id: key[1]}) WHERE key[0] = 'Player' RETURN e
    UNION
    MATCH (e:Guild {world: $world, id: key[3]}) WHERE key[0] = 'Guild' RETURN e
    UNION
    MATCH (:Player {world: $world, id: key[1]})-[r:INTERACTED|LINKED|MEMBER_OF|PLAYED]->(other)
    WHERE type(r) = replace(key[0], 'Session', 'PLAYED') AND key[3] IN ['', other.id]
      AND coalesce(r.activity, other.activity, '') = key[2]
      AND coalesce(r.at, r.start).epochSeconds = toInteger(key[4])
    RETURN CASE key[0] WHEN 'Session' THEN other ELSE r END AS e
}
WITH s, e, properties(e) AS newer
SET e += s {.*, world: newer.world, saved_key: null}
SET e += newer
DELETE s

//: delete
UNWIND $node AS node
MATCH (s) WHERE elementId(s) = node
DELETE s
