// Who is predicted to belong to a guild, but is not on its roster now?
// Needs `guildgraph predict`.
// Roles: player=player
MATCH (p:Player {world: $world, predicted_guild: toString($guild)})
WHERE p.id IS NOT NULL
  AND NOT EXISTS { (p)-[m:MEMBER_OF]->(:Guild {id: toString($guild)}) WHERE m.end IS NULL }
RETURN p.id AS player, p.predicted_confidence AS confidence
ORDER BY confidence DESC, player
