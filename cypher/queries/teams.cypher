// Which standing teams are there, when do they meet, and who is in their cores?
// Needs `guildgraph analyze teams`. A team is outdated if the data has changed since.
// Roles: team=team activity=activity guilds=guilds texts=usual_days text=usual_hours players=members
MATCH (w:World {world: $world}), (t:Team {world: $world})
WHERE t.id IS NOT NULL AND t.activity = coalesce($activity, t.activity)
RETURN t.id AS team, t.activity AS activity, t.sessions AS sessions, t.attendance AS attendance,
       t.guilds AS guilds, t.usual_days AS usual_days, t.usual_hours AS usual_hours,
       t.fading AS fading, t.revision <> w.revision AS outdated,
       COLLECT { MATCH (t)<-[:IN_TEAM {role: 'core'}]-(p) RETURN p.id ORDER BY p.id } AS members
ORDER BY team
