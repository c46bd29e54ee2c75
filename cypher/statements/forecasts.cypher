//: record
MATCH (w:World {world: $world})
MERGE (f:Forecast {world: $world, kind: $kind})
SET f.at = datetime({epochSeconds: $at, timezone: 'Z'}), f.horizon = duration({seconds: $horizon}),
    f.summary = $summary, f.modelled = $modelled, f.revision = w.revision

//: delete
MATCH (f:Forecast {world: $world, kind: $kind})
DETACH DELETE f

//: stored
MATCH (f:Forecast {world: $world})
RETURN f.kind AS kind, f.at.epochSeconds AS at, f.horizon.seconds AS horizon, f.summary AS summary,
       f.modelled AS modelled

//: leavers
// Roles: player=player guild=guild text=leave_reasons,quit_reasons
MATCH (p:Player {world: $world}) WHERE p.id IS NOT NULL AND p.leave_probability IS NOT NULL
RETURN p.id AS player, p.forecast_guild AS guild,
       p.leave_probability AS leave_probability, p.forecast_leave_reasons AS leave_reasons,
       p.quit_probability AS quit_probability, p.forecast_quit_reasons AS quit_reasons,
       p.forecast_established AS established
ORDER BY player

//: guilds
// Roles: guild=guild text=reasons
MATCH (g:Guild {world: $world}) WHERE g.id IS NOT NULL AND g.forecast_members IS NOT NULL
RETURN g.id AS guild, g.forecast_fail_probability AS fail_probability,
       g.forecast_members AS members, g.forecast_active_members AS active_members,
       g.forecast_cohesion AS cohesion, g.forecast_reasons AS reasons,
       g.forecast_members_at_stake AS members_at_stake
ORDER BY guild

//: recommend
// Roles: guild=guild players=examples
MATCH (p:Player {world: $world}) WHERE p.id IS NOT NULL AND size(p.recommended_guilds) > 0
WITH p ORDER BY p.id
RETURN p.recommended_guilds[0] AS guild, count(p) AS players, collect(p.id)[..5] AS examples
ORDER BY players DESC, guild
