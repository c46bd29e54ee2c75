// Who is in a guild at a date?
// Roles: player=player
WITH datetime(coalesce($at, '9999-01-01T00:00Z')) AS at
MATCH (:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-(p)
WHERE m.start <= at < m.until
RETURN p.id AS player, CASE WHEN m.start.epochSeconds <> 0 THEN m.start END AS since
ORDER BY player
