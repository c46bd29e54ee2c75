// Which guilds are at war, which farms which, and which are partners?
// Needs `guildgraph analyze relations`.
// Roles: guild=guild,other text=relation,change,evidence
MATCH (a:Guild {world: $world})-[r:RELATED]->(b) WHERE a.id IS NOT NULL
RETURN a.id AS guild, b.id AS other, r.relation AS relation, r.since AS since, r.change AS change,
       r.pairs AS pairs, r.evidence AS evidence
ORDER BY r.pairs - r.expected DESC, guild, other
