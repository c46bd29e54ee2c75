// Which standing teams have members of a guild in their core?
// Needs `guildgraph analyze teams`.
// Roles: team=team activity=activity texts=usual_days text=usual_hours
WITH datetime(coalesce($at, '9999-01-01T00:00Z')) AS at
MATCH (:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-(p)-[:IN_TEAM {role: 'core'}]->(t:Team)
WHERE m.start <= at < m.until AND t.activity = coalesce($activity, t.activity)
RETURN t.id AS team, t.activity AS activity, count(p) AS members, t.core AS core,
       t.sessions AS sessions, t.usual_days AS usual_days, t.usual_hours AS usual_hours,
       t.fading AS fading
ORDER BY members * sessions DESC, team
