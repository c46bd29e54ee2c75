// Who left a guild, and which did they join next?
// Roles: player=player guild=guild,next_guild
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (p)-[m:MEMBER_OF {world: $world}]->(g)
WHERE from <= m.until < to
WITH p, m, g, head(COLLECT {
    MATCH (p)-[next:MEMBER_OF]->() WHERE next.start >= m.end RETURN next ORDER BY next.start
}) AS next
RETURN p.id AS player, g.id AS guild, m.end AS left_at,
       endNode(next).id AS next_guild, next.start AS joined_at
ORDER BY left_at, player
