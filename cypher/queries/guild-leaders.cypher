// Who holds a guild together, and who might follow them?
// Needs `guildgraph analyze leaders`.
// Roles: guild=guild player=player players=followers text=reasons
MATCH (g:Guild {world: $world, id: toString($guild)})<-[l:LEADS]-(p)
RETURN g.id AS guild, p.id AS player, l.rank AS rank,
       COLLECT { MATCH (f)-[:RELIES_ON]->(p) RETURN f.id ORDER BY f.id } AS followers,
       l.reasons AS reasons
ORDER BY rank
