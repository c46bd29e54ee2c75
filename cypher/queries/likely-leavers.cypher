// Which members are likeliest to leave their guild, and why?
// Needs `guildgraph forecast leavers`. The guild is the one they had at the forecast's moment.
// Roles: player=player guild=guild text=reasons
MATCH (p:Player {world: $world})
WHERE p.id IS NOT NULL AND p.forecast_guild IS NOT NULL
RETURN p.id AS player, p.forecast_guild AS guild, p.leave_probability AS leave_probability,
       p.quit_probability AS quit_probability, p.forecast_leave_reasons AS reasons
ORDER BY leave_probability DESC, player LIMIT 50
