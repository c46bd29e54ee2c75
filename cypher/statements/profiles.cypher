// What `show` reads besides named queries. The tables take the same parameters as those do.

//: find_guild
MATCH (g:Guild {world: $world, id: $id}) RETURN g.id

//: find_player
MATCH (p:Player {world: $world, id: $id}) RETURN p.id

//: members
// Roles: player=player
MATCH (:Guild {world: $world, id: $guild})<-[m:MEMBER_OF]-(p)
WHERE m.start <= datetime($at) < m.until
RETURN p.id AS player, CASE WHEN m.start.epochSeconds <> 0 THEN m.start END AS since,
       p.level AS level, p.leave_probability AS leave_probability,
       p.quit_probability AS quit_probability
ORDER BY leave_probability IS NULL, leave_probability DESC, m.start, player

//: last_active
WITH datetime({epochSeconds: $start, timezone: 'Z'}) AS start,
     datetime({epochSeconds: $end, timezone: 'Z'}) AS end
CALL (start, end) {
    MATCH (d:OnlineDay {world: $world}) WHERE start <= d.day < end
    UNWIND [id IN d.players WHERE id IN $players] AS id
    RETURN id, d.day.epochSeconds AS at
    UNION ALL
    UNWIND $players AS id
    MATCH (:Player {world: $world, id: id})-[r:INTERACTED]->() WHERE start <= r.at < end
    RETURN id, max(r.at).epochSeconds AS at
    UNION ALL
    UNWIND $players AS id
    MATCH (:Player {world: $world, id: id})-[r:PLAYED]->() WHERE start <= r.start < end
    RETURN id, max(r.start).epochSeconds AS at
}
RETURN id, max(at) AS at

//: guild_forecast
// Roles: text=reasons
MATCH (g:Guild {world: $world, id: $guild}) WHERE g.forecast_members IS NOT NULL
RETURN g.forecast_fail_probability AS fail_probability, g.forecast_cohesion AS cohesion,
       g.forecast_reasons AS reasons

//: player
// Roles: player=player guild=guild text=race,class
MATCH (p:Player {world: $world, id: $player})
OPTIONAL MATCH (p)-[m:MEMBER_OF]->(g) WHERE m.start <= datetime($at) < m.until
RETURN p.id AS player, g.id AS guild, p.level AS level, p.race AS race, p.class AS class,
       p.seconds_online / 3600.0 AS hours_online

//: player_leaders
// Roles: guild=guild player=player players=followers text=reasons
// The player's own place, and that of anyone on whom they rely.
MATCH (:Player {world: $world, id: $player})-[:RELIES_ON*0..1]->(p)-[l:LEADS]->(g)
RETURN g.id AS guild, p.id AS player, l.rank AS rank,
       COLLECT { MATCH (f)-[:RELIES_ON]->(p) RETURN f.id ORDER BY f.id } AS followers,
       l.reasons AS reasons
ORDER BY rank

//: player_moves
// Roles: text=event,evidence guild=guild,other players=first_movers guilds=destinations
MATCH (:Player {world: $world, id: $player})-[:MOVED]->(m)-[:OUT_OF]->(g)
WHERE datetime($from) <= m.at < datetime($to)
OPTIONAL MATCH (m)-[:INTO]->(other)
RETURN m.at AS at, m.event AS event, g.id AS guild, other.id AS other, m.players AS players,
       COLLECT { MATCH (p)-[:MOVED {first: true}]->(m) RETURN p.id ORDER BY p.id } AS first_movers,
       m.evidence AS evidence,
       COLLECT { MATCH (m)-[w:WENT_TO]->(host) RETURN host.id ORDER BY w.rank } AS destinations
ORDER BY at

//: player_forecast
// Roles: text=leave_reasons,quit_reasons guilds=recommended_guilds
MATCH (p:Player {world: $world, id: $player})
WHERE coalesce(p.leave_probability, p.quit_probability, p.recommended_guilds) IS NOT NULL
RETURN p.leave_probability AS leave_probability, p.forecast_leave_reasons AS leave_reasons,
       p.quit_probability AS quit_probability, p.forecast_quit_reasons AS quit_reasons,
       p.recommended_guilds AS recommended_guilds

//: player_week
MATCH (p:Player {world: $world, id: $player})
WITH p, datetime($from) AS from, datetime($to) AS to
RETURN COUNT { MATCH (p)-[:PLAYED]->(s) WHERE from < s.end <= to RETURN DISTINCT s } AS sessions,
       COUNT {
           MATCH (p)-[r:INTERACTED]->(other) WHERE from <= r.at < to RETURN DISTINCT other
       } AS players_contacted,
       COUNT {
           MATCH (d:OnlineDay {world: $world}) WHERE from <= d.day < to AND $player IN d.players
       } AS days_online

//: outsiders
// It follows the CALL of the query `guild-contacts`: a row for each player, with or without a guild.
WITH g, to, activity, contact, count(*) AS members_met
OPTIONAL MATCH (contact)-[m:MEMBER_OF]->(other) WHERE m.start < to <= m.until
WITH contact, other, activity, members_met WHERE other IS NULL OR other <> g
RETURN contact.id AS player, other.id AS guild, activity, members_met
ORDER BY members_met DESC, player, activity

//: guilds_of
UNWIND $players AS id
MATCH (p:Player {world: $world, id: id})
OPTIONAL MATCH (p)-[m:MEMBER_OF]->(g) WHERE m.start <= datetime($at) < m.until
RETURN id AS player, g.id AS guild

//: sides
MATCH (s:Session {world: $world, activity: $activity}) WHERE datetime($from) < s.end <= datetime($to)
WITH s ORDER BY s.world DESC, s.activity DESC, s.end DESC LIMIT $most
WITH s WHERE s.side IS NOT NULL
RETURN s.id AS match, s.activity AS activity, s.side AS side, s.zone AS zone,
       s.end.epochSeconds AS time, COLLECT { MATCH (s)<-[:PLAYED]-(p) RETURN DISTINCT p.id } AS players
ORDER BY time, match, side

//: community
// Roles: community=community activity=activity
MATCH (c:Community {world: $world, activity: $activity, id: $community})
RETURN c.id AS community, c.activity AS activity, c.start AS start

//: community_members
// Roles: player=player guild=guild
MATCH (:Community {world: $world, activity: $activity, id: $community})<-[stay:IN_COMMUNITY]-(p)
WHERE stay.start <= datetime($at) AND datetime($from) < stay.until
OPTIONAL MATCH (p)-[m:MEMBER_OF]->(g) WHERE m.start <= datetime($at) < m.until
RETURN p.id AS player, g.id AS guild, datetime($at) < stay.until AS present,
       stay.start AS start, stay.end AS end
ORDER BY present DESC, start, player

//: teams
UNWIND $players AS id
MATCH (:Player {world: $world, id: id})-[r:IN_TEAM {role: 'core'}]->(t:Team)
RETURN id AS player, t.id AS team, t.activity AS activity
ORDER BY r.sessions DESC, team

//: communities
UNWIND $players AS id
MATCH (:Player {world: $world, id: id})-[stay:IN_COMMUNITY]->(c:Community)
WHERE stay.activity IN $activities AND stay.start <= datetime($at) < stay.until
RETURN id AS player, c.id AS community, c.activity AS activity

//: meetings
// The sessions, interactions and links among some players, each as a list of those in it.
MATCH (p:Player {world: $world}) WHERE p.id IN $players
WITH collect(p) AS chosen, datetime($from) AS from, datetime($to) AS to
CALL (chosen, from, to) {
    UNWIND chosen AS p
    MATCH (p)-[:PLAYED]->(s)
    WITH s, collect(DISTINCT p.id) AS ids
    WHERE size(ids) > 1 AND s.activity IN $activities AND from < s.end <= to
    RETURN ids
    UNION ALL
    UNWIND chosen AS p
    MATCH (p)-[r:INTERACTED|LINKED]->(other)
    WHERE other IN chosen AND r.activity IN $activities
      AND (from <= r.at < to OR r.at.epochSeconds = 0 OR r.start < to <= coalesce(r.end, to))
    RETURN [p.id, other.id] AS ids
}
RETURN collect(ids) AS meetings
