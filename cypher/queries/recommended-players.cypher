// To which players is a guild recommended, and why?
// Needs `guildgraph forecast recommend`.
// Roles: player=player text=reasons
MATCH (p:Player {world: $world})
WHERE p.id IS NOT NULL AND toString($guild) IN p.recommended_guilds
WITH p, [i IN range(0, size(p.recommended_guilds) - 1) WHERE p.recommended_guilds[i] = toString($guild)][0] AS i
RETURN p.id AS player, i + 1 AS rank, p.recommended_reasons[i] AS reasons
ORDER BY rank, player
