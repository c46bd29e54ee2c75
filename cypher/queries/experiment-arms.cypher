// Who is in which arm of each experiment?
// Needs `guildgraph experiment assign`.
// Roles: text=experiment,arm player=player
MATCH (e:Experiment {world: $world}) WHERE e.name IS NOT NULL
MATCH (a:Assignment {world: $world, experiment: e.name}) WHERE a.player IS NOT NULL
RETURN e.name AS experiment, e.start AS start, a.player AS player, a.cluster AS cluster, a.arm AS arm
ORDER BY experiment, cluster, player
