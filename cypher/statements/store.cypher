//: format
MATCH (g:Guildgraph) RETURN max(g.format) AS format, count(g.upgrading) > 0 AS upgrading

//: await_indexes
CALL db.awaitIndexes(600)

//: set_format
MERGE (g:Guildgraph) SET g.format = $format, g.upgrading = nullIf($upgrading, false)

//: lock
// Creating a unique node locks its name until the transaction ends. Nothing is left to clear.
UNWIND $names AS name
MERGE (lock:GuildgraphLock {name: name})
DELETE lock

//: ping
RETURN 1
