// Every constraint and index. All but the lock's name `world`, so other nodes are not touched.

//: lock
CREATE CONSTRAINT guildgraph_lock IF NOT EXISTS
FOR (n:GuildgraphLock) REQUIRE n.name IS UNIQUE

//: world
CREATE CONSTRAINT guildgraph_world IF NOT EXISTS
FOR (n:World) REQUIRE n.world IS UNIQUE

//: player
CREATE CONSTRAINT guildgraph_player IF NOT EXISTS
FOR (n:Player) REQUIRE (n.world, n.id) IS UNIQUE

//: guild
CREATE CONSTRAINT guildgraph_guild IF NOT EXISTS
FOR (n:Guild) REQUIRE (n.world, n.id) IS UNIQUE

//: activity
CREATE CONSTRAINT guildgraph_activity IF NOT EXISTS
FOR (n:Activity) REQUIRE (n.world, n.name) IS UNIQUE

//: load
CREATE CONSTRAINT guildgraph_load IF NOT EXISTS
FOR (n:Load) REQUIRE (n.world, n.id) IS UNIQUE

//: team
CREATE CONSTRAINT guildgraph_team IF NOT EXISTS
FOR (n:Team) REQUIRE (n.world, n.id) IS UNIQUE

//: former_team
CREATE CONSTRAINT guildgraph_former_team IF NOT EXISTS
FOR (n:FormerTeam) REQUIRE (n.world, n.id) IS UNIQUE

//: result
CREATE CONSTRAINT guildgraph_result IF NOT EXISTS
FOR (n:Result) REQUIRE (n.world, n.kind) IS UNIQUE

//: result_part
CREATE INDEX guildgraph_result_part IF NOT EXISTS
FOR (n:ResultPart) ON (n.world, n.stamp)

//: experiment
CREATE CONSTRAINT guildgraph_experiment IF NOT EXISTS
FOR (n:Experiment) REQUIRE (n.world, n.name) IS UNIQUE

//: assignment
CREATE INDEX guildgraph_assignment IF NOT EXISTS
FOR (n:Assignment) ON (n.world, n.experiment, n.player)

//: world_key
CREATE CONSTRAINT guildgraph_world_key IF NOT EXISTS
FOR (n:WorldKey) REQUIRE n.world IS UNIQUE

//: forgotten
CREATE INDEX guildgraph_forgotten IF NOT EXISTS
FOR (n:Forgotten) ON (n.world)

//: saved
CREATE INDEX guildgraph_saved IF NOT EXISTS
FOR (n:SavedProperties) ON (n.world, n.saved_key)

//: pack
CREATE INDEX guildgraph_pack IF NOT EXISTS
FOR (n:TraceDay) ON (n.world, n.source, n.activity, n.day)

//: online_day
CREATE CONSTRAINT guildgraph_online_day IF NOT EXISTS
FOR (n:OnlineDay) REQUIRE (n.world, n.day) IS UNIQUE

//: run
CREATE CONSTRAINT guildgraph_run IF NOT EXISTS
FOR (n:Run) REQUIRE (n.world, n.activity) IS UNIQUE

//: community
CREATE CONSTRAINT guildgraph_community IF NOT EXISTS
FOR (n:Community) REQUIRE (n.world, n.activity, n.id) IS UNIQUE

//: pending_day
CREATE INDEX guildgraph_pending_day IF NOT EXISTS
FOR (n:TraceDay) ON (n.world, n.pending)

//: pack_with_events
CREATE INDEX guildgraph_pack_with_events IF NOT EXISTS
FOR (n:TraceDay) ON (n.world, n.source, n.has_events, n.day)

//: session
CREATE INDEX guildgraph_session IF NOT EXISTS
FOR (n:Session) ON (n.world, n.activity, n.end)

//: side
// It holds only the sessions that have a side.
CREATE INDEX guildgraph_side IF NOT EXISTS
FOR (n:Session) ON (n.world, n.id, n.side)

//: run_window
CREATE INDEX guildgraph_run_window IF NOT EXISTS
FOR (n:RunWindow) ON (n.world, n.activity, n.end)

//: interacted
CREATE INDEX guildgraph_interacted IF NOT EXISTS
FOR ()-[r:INTERACTED]-() ON (r.world, r.activity, r.at)

//: linked
CREATE INDEX guildgraph_linked IF NOT EXISTS
FOR ()-[r:LINKED]-() ON (r.world, r.activity, r.start)

//: member_of
CREATE INDEX guildgraph_member_of IF NOT EXISTS
FOR ()-[r:MEMBER_OF]-() ON (r.world, r.until)

//: in_community
CREATE INDEX guildgraph_in_community IF NOT EXISTS
FOR ()-[r:IN_COMMUNITY]-() ON (r.world, r.activity, r.until)

//: became
CREATE INDEX guildgraph_became IF NOT EXISTS
FOR ()-[r:BECAME]-() ON (r.world, r.activity, r.at)
