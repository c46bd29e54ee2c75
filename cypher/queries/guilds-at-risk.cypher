// Which guilds of five or more are likeliest to lose half their members?
// Needs `guildgraph forecast guilds`.
// Roles: guild=guild text=reasons
MATCH (g:Guild {world: $world})
WHERE g.id IS NOT NULL AND g.forecast_members >= 5
RETURN g.id AS guild, g.forecast_fail_probability AS fail_probability,
       g.forecast_members AS members, g.forecast_active_members AS active_members,
       g.forecast_cohesion AS cohesion, g.forecast_reasons AS reasons
ORDER BY fail_probability DESC, guild
