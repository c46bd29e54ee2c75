//: key
MATCH (k:WorldKey {world: $world}) RETURN k.secret AS secret

//: keys_of
MATCH (k:WorldKey)
WITH k ORDER BY k.world DESC
UNWIND $id AS id
MATCH (:Player {world: k.world, id: id})
RETURN id, k.secret AS secret

//: dated_names
// Text that may hold the name of a guild without an id, as stored results quote it.
MATCH (n:Player|Guild|Team|FormerTeam|Move {world: $world})
UNWIND keys(n) AS key
UNWIND n[key] AS text
WITH DISTINCT text WHERE text =~ '(?s).*\\d{4}-\\d\\d-\\d\\d-.*'
RETURN text

//: create_key
MERGE (k:WorldKey {world: $world}) ON CREATE SET k.secret = $secret

//: forgotten
MATCH (f:Forgotten {world: $world}) RETURN f.digests AS digests

//: forget
// A world whose first load was an import that was cut short has just been dropped.
MERGE (w:World {world: $world})
SET w.state = 'loading', w.revision = coalesce(w.revision, 0) + 1, w.forgetting = true
CREATE (:Forgotten {world: $world, digests: $digests})

//: delete_checkpoints
// Those of outdated windows are never used again, and were worked out with the players' ties.
MATCH (r:Run {world: $world}) WHERE r.activity IS NOT NULL AND r.outdated_from IS NOT NULL
MATCH (w:RunWindow {world: $world, activity: r.activity})
WHERE w.end > r.outdated_from AND w.checkpoint IS NOT NULL
WITH w LIMIT $limit
REMOVE w.checkpoint
RETURN count(*) AS done
