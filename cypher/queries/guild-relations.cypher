// Who are a guild's foes and partners?
// Needs `guildgraph analyze relations`. In farming, `guild` is the one that farms.
// Roles: guild=guild,other text=relation,change,evidence
MATCH (:Guild {world: $world, id: toString($guild)})-[r:RELATED]-()
RETURN startNode(r).id AS guild, endNode(r).id AS other, r.relation AS relation, r.since AS since,
       r.change AS change, r.pairs AS pairs, r.evidence AS evidence
ORDER BY r.pairs - r.expected DESC, guild, other
