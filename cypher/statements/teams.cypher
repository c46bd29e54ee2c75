// Standing teams. One that a run does not find becomes a FormerTeam, to keep its id for a later run.

//: cores
CALL () {
    MATCH (t:Team {world: $world}) WHERE t.id IS NOT NULL RETURN t
    UNION ALL
    MATCH (t:FormerTeam {world: $world}) WHERE t.id IS NOT NULL RETURN t
}
RETURN t.id AS team, t.activity AS activity, t:Team AS current,
       COLLECT { MATCH (t)<-[:IN_TEAM|WAS_IN_TEAM {role: 'core'}]-(p) RETURN p.id } AS player

//: retire
UNWIND $team AS id
MATCH (t:Team {world: $world, id: id})<-[r:IN_TEAM]-(p)
WITH t, r, p LIMIT $limit
FOREACH (core IN CASE r.role WHEN 'core' THEN [1] ELSE [] END |
    CREATE (p)-[:WAS_IN_TEAM {role: 'core'}]->(t))
DELETE r
RETURN count(*) AS done

//: mark_former
UNWIND $team AS id
MATCH (t:Team {world: $world, id: id})
REMOVE t:Team SET t:FormerTeam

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

//: erase
// Relationships count towards the limit, and a node goes once it has no more.
CALL () {
    MATCH (t:Team {world: $world}) WHERE t.id IS NOT NULL RETURN t
    UNION ALL
    MATCH (t:FormerTeam {world: $world}) WHERE t.id IS NOT NULL RETURN t
}
UNWIND [(t)<-[r:IN_TEAM|WAS_IN_TEAM]-() | r] + [null] AS r
WITH t, r LIMIT $limit
DELETE r
FOREACH (last IN CASE WHEN r IS NULL THEN [1] ELSE [] END | DETACH DELETE t)
RETURN count(*) AS done
