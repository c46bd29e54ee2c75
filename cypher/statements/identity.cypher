//: key
MATCH (k:WorldKey {world: $world}) RETURN k.secret AS secret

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
