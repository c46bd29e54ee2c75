// Whom did a player meet in their last five sessions?
// Made for Browser, which draws the paths.
MATCH (:Player {world: $world, id: toString($player)})-[:PLAYED]->(s:Session)
WHERE s.activity = coalesce($activity, s.activity)
WITH DISTINCT s ORDER BY s.end DESC, s.id LIMIT 5
MATCH played = (p:Player)-[:PLAYED]->(s)
RETURN played
ORDER BY s.end DESC, p.id
