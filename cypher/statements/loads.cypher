// A load counts once its Load node exists. Until then, and after its drop, the World's `undoing`
// names it, so that the next job takes its packs away if this one is cut short.

//: get
MATCH (l:Load {world: $world}) WHERE l.id IN $ids
RETURN properties(l) AS load
ORDER BY l.id

//: ids
MATCH (l:Load {world: $world}) WHERE l.id IS NOT NULL
RETURN collect(l.id) AS ids

//: file_versions
MATCH (w:World {world: $world}) WHERE w.state <> 'dropping'
MATCH (l:Load {world: $world}) WHERE l.id IS NOT NULL AND l.source IS NOT NULL
RETURN l.source AS source, l.stream AS stream, l.version AS version

//: set_file_version
// Only the latest load of a file names it, so dropping that one has the file loaded again.
MATCH (l:Load {world: $world}) WHERE l.id IS NOT NULL AND (l.source = $source OR l.id = $load)
SET l.source = CASE l.id WHEN $load THEN $source END, l.stream = $stream, l.version = $version

//: begin
MERGE (w:World {world: $world})
SET w.state = 'loading', w.revision = coalesce(w.revision, 0) + 1, w.undoing = $load

//: reopen
MATCH (w:World {world: $world}) WHERE w.state = 'ready'
SET w.state = 'loading', w.revision = w.revision + 1

//: commit
MATCH (w:World {world: $world})
SET w.undoing = null, w.imported = null, w.last_load = $load.id
CREATE (l:Load {world: $world, revision: w.revision})
SET l += $load

//: drop
// Results that were computed while the load was there go with it, but for those with lasting ids.
MATCH (l:Load {world: $world, id: $load})
OPTIONAL MATCH (r:Result {world: $world})
WHERE r.kind IS NOT NULL AND r.revision >= l.revision AND r.stamp IS NOT NULL
  AND NOT coalesce(r.lasting, false)
SET r.finished = false
WITH DISTINCT l
DETACH DELETE l

//: undo
MATCH (w:World {world: $world}) WHERE w.undoing IS NOT NULL
WITH w, w.undoing AS load
SET w.undoing = null
WITH load
MATCH (d:TraceDay {world: $world})
WHERE d.source IS NOT NULL AND d.activity IS NOT NULL AND d.day IS NOT NULL
  AND (d.load = load OR load IN d.hidden_by)
SET d.pending = true, d.hidden_by = CASE
    WHEN d.load = load THEN [load]
    ELSE nullIf([other IN d.hidden_by WHERE other <> load], [])
END

//: finish
MATCH (w:World {world: $world})
SET w.state = 'ready', w.forgetting = null
WITH w
MATCH (d:TraceDay {world: $world, pending: true})
REMOVE d.pending

//: zones
OPTIONAL MATCH (w:World {world: $world})
RETURN w.zones AS zones

//: set_zones
MATCH (w:World {world: $world})
SET w.zones = $zones
WITH w
MATCH (d:TraceDay {world: $world, source: 'presence', activity: ''}) WHERE d.day IS NOT NULL
SET d.pending = true
