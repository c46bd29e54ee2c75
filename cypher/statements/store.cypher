//: format
MATCH (g:Guildgraph) RETURN max(g.format) AS format, count(g.upgrading) > 0 AS upgrading

//: indexes
SHOW INDEXES YIELD name, state, populationPercent, owningConstraint
WHERE name STARTS WITH 'guildgraph_'

//: drop_index
DROP INDEX $name IF EXISTS

//: users_indexes
SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' AND NOT name STARTS WITH 'guildgraph_'
RETURN count(*) AS indexes

//: nodes
// Besides the one that holds the format.
CALL () { MATCH (n) RETURN count(n) AS all }
CALL () { MATCH (n:Guildgraph) RETURN count(n) AS ours }
RETURN all - ours AS nodes

//: set_format
MERGE (g:Guildgraph) SET g.format = $format, g.upgrading = nullIf($upgrading, false)

//: lock
// Creating a unique node locks its name until the transaction ends. Nothing is left to clear.
UNWIND $names AS name
MERGE (lock:GuildgraphLock {name: name})
DELETE lock

//: ping
RETURN 1
