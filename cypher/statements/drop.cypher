// The steps of dropping a world, in order. Each is repeated until it deletes less than $limit.
// Relationships go first, so that no node takes millions of them into one transaction.

//: interactions
MATCH ()-[r:INTERACTED {world: $world}]->() WHERE r.activity IS NOT NULL AND r.at IS NOT NULL
WITH r LIMIT $limit DELETE r RETURN count(*) AS done

//: stays
MATCH ()-[r:IN_COMMUNITY {world: $world}]->() WHERE r.activity IS NOT NULL AND r.until IS NOT NULL
WITH r LIMIT $limit DELETE r RETURN count(*) AS done

//: memberships
MATCH ()-[r:MEMBER_OF {world: $world}]->() WHERE r.until IS NOT NULL
WITH r LIMIT $limit DELETE r RETURN count(*) AS done

//: sessions
MATCH (n:Session {world: $world}) WHERE n.activity IS NOT NULL AND n.end IS NOT NULL
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: communities
MATCH (n:Community {world: $world}) WHERE n.activity IS NOT NULL AND n.id IS NOT NULL
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: windows
MATCH (n:RunWindow {world: $world}) WHERE n.activity IS NOT NULL AND n.end IS NOT NULL
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: players
MATCH (n:Player {world: $world}) WHERE n.id IS NOT NULL
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done

//: the_rest
MATCH (n:Guild|Activity|Run|TraceDay|OnlineDay|Forecast {world: $world})
WITH n LIMIT $limit DETACH DELETE n RETURN count(*) AS done
