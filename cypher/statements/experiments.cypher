// An Assignment holds its player's id and no relationship, so that it outlasts the Player.

//: names
MATCH (e:Experiment {world: $world}) WHERE e.name IS NOT NULL
RETURN e.name AS name ORDER BY name

//: names_assigned
MATCH (a:Assignment {world: $world}) WHERE a.experiment IS NOT NULL AND a.player IS NOT NULL
RETURN DISTINCT a.experiment AS name

//: get
MATCH (e:Experiment {world: $world, name: $name})
RETURN e.clustered_from.epochSeconds AS start, e.start.epochSeconds AS end, e.options AS options,
       e.metrics AS metrics, e.smallest_effects AS smallest_effects

//: arms
MATCH (a:Assignment {world: $world, experiment: $name}) WHERE a.player >= $first
WITH a ORDER BY a.world, a.experiment, a.player SKIP $skip LIMIT $limit
RETURN collect(a.player) AS player, collect(a.cluster) AS cluster, collect(a.arm) AS arm

//: delete_unfinished
MATCH (a:Assignment {world: $world, experiment: $name}) WHERE a.player IS NOT NULL
WITH a LIMIT $limit DETACH DELETE a RETURN count(*) AS done

//: add_arms
UNWIND range(0, size($player) - 1) AS i
CREATE (:Assignment {
    world: $world, experiment: $name, player: $player[i], cluster: $cluster[i], arm: $arm[i]
})

//: add
CREATE (:Experiment {
    world: $world, name: $name, options: $options,
    clustered_from: datetime({epochSeconds: $start, timezone: 'Z'}),
    start: datetime({epochSeconds: $end, timezone: 'Z'}),
    metrics: $metrics, smallest_effects: $smallest_effects
})

//: erase
UNWIND $player AS player
MATCH (a:Assignment {world: $world, experiment: $name, player: player})
DETACH DELETE a
