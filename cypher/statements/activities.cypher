//: all
MATCH (a:Activity {world: $world}) WHERE a.name IS NOT NULL
RETURN a.name AS name, EXISTS { (a)<-[:OF]-() } AS has_sessions, a.stance AS stance
ORDER BY name

//: choose_stance
MATCH (w:World {world: $world}), (a:Activity {world: $world, name: $activity})
SET a.stance = $stance, a.chosen_stance = $stance, a.chosen_after_load = w.last_load,
    w.revision = w.revision + 1

//: reset_stances
MATCH (a:Activity {world: $world}) WHERE a.name IN $activities
SET a.stance = null

//: settle_stance
// The latest word holds: a load's --stance, or a choice made after it.
MATCH (a:Activity {world: $world, name: $activity})
SET a.stance = coalesce(
    COLLECT {
        MATCH (l:Load {world: $world})
        WHERE l.id > coalesce(a.chosen_after_load, 0) AND $activity IN l.activities
          AND l.stance IS NOT NULL
        RETURN l.stance ORDER BY l.id DESC
    }[0],
    a.chosen_stance,
    $suggested
)

//: delete
MATCH (a:Activity {world: $world, name: $activity})
DETACH DELETE a
