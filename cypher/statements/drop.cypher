// The steps of dropping a world, in order. Each is repeated until it deletes less than $limit.
// Relationships go first, so that no node takes millions of them into one transaction.

//: interactions
MATCH ()-[r:INTERACTED {world: $world}]->() WHERE r.activity IS NOT NULL AND r.at IS NOT NULL
WITH r LIMIT $limit DELETE r RETURN count(*) AS done

//: links
MATCH ()-[r:LINKED {world: $world}]->() WHERE r.activity IS NOT NULL AND r.start IS NOT NULL
WITH r LIMIT $limit DELETE r RETURN count(*) AS done

//: saved
MATCH (n:SavedProperties {world: $world}) WHERE n.saved_key IS NOT NULL
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: stays
MATCH ()-[r:IN_COMMUNITY {world: $world}]->() WHERE r.activity IS NOT NULL AND r.until IS NOT NULL
WITH r LIMIT $limit DELETE r RETURN count(*) AS done

//: memberships
MATCH ()-[r:MEMBER_OF {world: $world}]->() WHERE r.until IS NOT NULL
WITH r LIMIT $limit DELETE r RETURN count(*) AS done

//: sessions
// The limit counts players' parts, since a session may have a thousand.
MATCH (n:Session {world: $world}) WHERE n.activity IS NOT NULL AND n.end IS NOT NULL
OPTIONAL MATCH (n)<-[:PLAYED]-()
WITH n LIMIT $limit
WITH n, count(*) AS parts DETACH DELETE n RETURN sum(parts) AS done

//: communities
MATCH (n:Community {world: $world}) WHERE n.activity IS NOT NULL AND n.id IS NOT NULL
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: windows
MATCH (n:RunWindow {world: $world}) WHERE n.activity IS NOT NULL AND n.end IS NOT NULL
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: team_members
MATCH (:Team|FormerTeam {world: $world})<-[r:IN_TEAM|WAS_IN_TEAM]-()
WITH r LIMIT $limit DELETE r RETURN count(*) AS done

//: teams
MATCH (n:Team|FormerTeam {world: $world})
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: players
MATCH (n:Player {world: $world}) WHERE n.id IS NOT NULL
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: online_days
MATCH (n:OnlineDay {world: $world}) WHERE n.day IS NOT NULL
UNWIND range(0, size(n.players) / 20) AS part
WITH n LIMIT $limit
WITH n, count(*) AS parts DETACH DELETE n RETURN sum(parts) AS done

//: result_parts
// Each may be megabytes, and counts for a whole transaction.
MATCH (n:ResultPart {world: $world}) WHERE n.stamp IS NOT NULL
WITH n LIMIT 1 DELETE n RETURN count(*) * $limit AS done

//: assignments
MATCH (n:Assignment {world: $world}) WHERE n.experiment IS NOT NULL AND n.player IS NOT NULL
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: the_rest
MATCH (n:Guild|Activity|Run|Forecast|FormerCommunity|Move|Result|Experiment|Load|Forgotten|WorldKey {world: $world})
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done
