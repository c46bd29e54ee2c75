// Which guilds merged, split, lost members to another, were renamed or collapsed?
// Needs `guildgraph analyze moves`.
// Roles: text=event,evidence guild=guild,other players=first_movers guilds=destinations
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (g:Guild {world: $world})<-[:OUT_OF]-(m) WHERE g.id IS NOT NULL AND from <= m.at < to
OPTIONAL MATCH (m)-[:INTO]->(other)
RETURN m.at AS at, m.event AS event, g.id AS guild, other.id AS other, m.players AS players,
       COLLECT { MATCH (p)-[:MOVED {first: true}]->(m) RETURN p.id ORDER BY p.id } AS first_movers,
       m.evidence AS evidence,
       COLLECT { MATCH (m)-[w:WENT_TO]->(host) RETURN host.id ORDER BY w.rank } AS destinations
ORDER BY at, players DESC, guild, other
