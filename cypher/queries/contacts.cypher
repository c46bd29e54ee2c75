// Whom does a player write to, trade with or attack, and is it returned?
// Needs `guildgraph load interactions`.
// A friendship counts as 1 if it holds at the end of the period.
// Roles: player=contact activity=activity
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (p:Player {world: $world, id: toString($player)})-[r:INTERACTED|LINKED]-(contact)
WHERE r.activity = coalesce($activity, r.activity)
  AND (from <= r.at < to OR r.start < to <= coalesce(r.end, to))
RETURN contact.id AS contact, r.activity AS activity,
       sum(CASE WHEN startNode(r) = p THEN coalesce(r.count, 1) ELSE 0.0 END) AS sent,
       sum(CASE WHEN startNode(r) = p THEN 0.0 ELSE coalesce(r.count, 1) END) AS received
ORDER BY sent + received DESC, contact, activity
