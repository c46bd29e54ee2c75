// Standing teams. One that a run does not find becomes a FormerTeam, to keep its id for a later run.

//: cores
CALL () {
    MATCH (t:Team {world: $world}) WHERE t.id IS NOT NULL RETURN t
    UNION ALL
    MATCH (t:FormerTeam {world: $world}) WHERE t.id IS NOT NULL RETURN t
}
RETURN t.id AS team, t.activity AS activity, t:Team AS current,
       COLLECT { MATCH (t)<-[:IN_TEAM|WAS_IN_TEAM {role: 'core'}]-(p) RETURN p.id } AS player

//: erase_members
MATCH (t:Team {world: $world})<-[r:IN_TEAM]-(p) WHERE t.id IS NOT NULL
WITH t, r, p LIMIT $limit
FOREACH (core IN CASE r.role WHEN 'core' THEN [1] ELSE [] END |
    CREATE (p)-[:WAS_IN_TEAM {role: 'core'}]->(t))
DELETE r
RETURN count(*) AS done

//: erase_teams
// A guild without an id is named after a player, who may be forgotten later.
MATCH (t:Team {world: $world}) WHERE t.id IS NOT NULL
WITH t LIMIT $limit
REMOVE t:Team, t.guilds SET t:FormerTeam
RETURN count(*) AS done

//: erase_of_dropped_activities
MATCH (t:FormerTeam {world: $world})
WHERE t.id IS NOT NULL AND NOT EXISTS { (:Activity {world: $world, name: t.activity}) }
WITH t LIMIT $limit DETACH DELETE t RETURN count(*) AS done

//: set
MATCH (w:World {world: $world})
UNWIND $teams AS team
OPTIONAL MATCH (former:FormerTeam {world: $world, id: team.id})
REMOVE former:FormerTeam SET former:Team
WITH w, team
MERGE (t:Team {world: $world, id: team.id})
SET t += team, t.revision = w.revision,
    t.first_session = datetime({epochSeconds: team.first_session, timezone: 'Z'}),
    t.last_session = datetime({epochSeconds: team.last_session, timezone: 'Z'})

//: add_members
UNWIND range(0, size($team) - 1) AS i
MATCH (t:Team {world: $world, id: $team[i]}), (p:Player {world: $world, id: $player[i]})
CREATE (p)-[:IN_TEAM {sessions: $sessions[i], attendance: $attendance[i], role: $role[i]}]->(t)

//: forget_earlier_cores
UNWIND $team AS id
MATCH (:Team {world: $world, id: id})<-[r:WAS_IN_TEAM]-()
WITH r LIMIT $limit DELETE r RETURN count(*) AS done
