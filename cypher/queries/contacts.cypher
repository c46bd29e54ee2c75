// Whom does a player write to, trade with or attack, and is it returned?
WITH datetime(coalesce($from, '1900-01-01')) AS from, datetime(coalesce($to, '9999-01-01')) AS to
MATCH (p:Player {world: $world, id: $player})-[r:INTERACTED]-(contact)
WHERE from <= r.at < to AND r.activity = coalesce($activity, r.activity)
RETURN contact.id AS contact, r.activity AS activity,
       sum(CASE WHEN startNode(r) = p THEN r.count ELSE 0.0 END) AS sent,
       sum(CASE WHEN startNode(r) = p THEN 0.0 ELSE r.count END) AS received
ORDER BY sent + received DESC, contact, activity
