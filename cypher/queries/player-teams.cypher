// Which standing teams does a player play in?
// Needs `guildgraph analyze teams`.
// Roles: team=team activity=activity text=role
MATCH (:Player {world: $world, id: toString($player)})-[m:IN_TEAM]->(t:Team)
WHERE t.activity = coalesce($activity, t.activity)
RETURN t.id AS team, t.activity AS activity, m.sessions AS sessions, m.attendance AS attendance,
       m.role AS role
ORDER BY attendance DESC, team
