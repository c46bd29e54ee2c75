// A run's history. `until` repeats `end`, or is the year 9999, because an index skips nulls.

//: all
MATCH (r:Run {world: $world}) WHERE r.activity IS NOT NULL
RETURN r.activity AS activity,
       r {.method, .seed, .resolution, .max_size, .version, .window_seconds, .step_seconds,
          start: r.start.epochSeconds} AS options,
       r.reached.epochSeconds AS reached, r.finished AS finished,
       r.outdated_from.epochSeconds AS outdated_from, r.revision AS revision, r.asked AS asked
ORDER BY activity

//: mark_outdated
MATCH (a:Activity {world: $world})
WHERE a.name IS NOT NULL AND (a.name = $activity OR $activity IN a.parts)
MATCH (r:Run {world: $world, activity: a.name})
WITH r, datetime({epochSeconds: $since, timezone: 'Z'}) AS since
WHERE since < r.reached AND (r.outdated_from IS NULL OR since < r.outdated_from)
SET r.outdated_from = since

//: begin
MERGE (r:Run {world: $world, activity: $activity})
SET r += $options, r.start = datetime({epochSeconds: $options.start, timezone: 'Z'}),
    r.reached = datetime({epochSeconds: $reached, timezone: 'Z'}), r.finished = false,
    r.outdated_from = null,
    r.revision = randomUUID()

//: forget_later_stays
MATCH ()-[m:IN_COMMUNITY {world: $world, activity: $activity}]->(c)
WHERE m.until > datetime({epochSeconds: $reached, timezone: 'Z'})
  AND m.start > datetime({epochSeconds: $reached, timezone: 'Z'})
WITH m, c LIMIT $limit
DELETE m
WITH c, count(*) AS stays
CALL (c) {
    WITH c WHERE c:Community AND NOT EXISTS { (c)<-[:IN_COMMUNITY]-() }
    DETACH DELETE c
}
RETURN sum(stays) AS done

//: reopen_stays
MATCH ()-[m:IN_COMMUNITY {world: $world, activity: $activity}]->()
WHERE datetime({epochSeconds: $reached, timezone: 'Z'}) < m.until
  AND m.until < datetime({epochSeconds: $forever, timezone: 'Z'})
WITH m LIMIT $limit
SET m.end = null, m.until = datetime({epochSeconds: $forever, timezone: 'Z'})
RETURN count(*) AS done

//: forget_later_windows
MATCH (w:RunWindow {world: $world, activity: $activity})
WHERE w.end > datetime({epochSeconds: $reached, timezone: 'Z'})
WITH w LIMIT $limit
DETACH DELETE w
RETURN count(*) AS done

//: forget_later_lineage
MATCH ()-[b:BECAME {world: $world, activity: $activity}]->()
WHERE b.at > datetime({epochSeconds: $reached, timezone: 'Z'})
WITH b LIMIT $limit
DELETE b
RETURN count(*) AS done

//: stays
MATCH (p)-[m:IN_COMMUNITY {world: $world, activity: $activity}]->(c)
USING INDEX SEEK m:IN_COMMUNITY(world, activity, until)
WHERE m.until >= datetime({epochSeconds: $first, timezone: 'Z'})
WITH p, m, c ORDER BY m.world, m.activity, m.until SKIP $skip LIMIT $limit
RETURN collect(p.id) AS player, collect(c.id) AS community,
       collect(m.start.epochSeconds) AS start, collect(m.until.epochSeconds) AS end

//: windows
MATCH (w:RunWindow {world: $world, activity: $activity})
WHERE datetime({epochSeconds: $first, timezone: 'Z'}) <= w.end
  AND w.end <= datetime({epochSeconds: $last_end, timezone: 'Z'})
WITH w ORDER BY w.world, w.activity, w.end SKIP $skip LIMIT $limit
RETURN collect(w.start.epochSeconds) AS start, collect(w.end.epochSeconds) AS end,
       collect(w.players) AS players, collect(w.communities) AS communities,
       collect(w.modularity) AS modularity, collect(w.largest_share) AS largest_share,
       collect(w.converged) AS converged

//: latest
MATCH (w:RunWindow {world: $world, activity: $activity})
WHERE w.end <= datetime({epochSeconds: $end, timezone: 'Z'})
RETURN w.number AS number, w.checkpoint AS checkpoint
ORDER BY w.world DESC, w.activity DESC, w.end DESC LIMIT 1

//: open_stays
MATCH (p)-[m:IN_COMMUNITY {world: $world, activity: $activity}]->(c)
USING INDEX SEEK m:IN_COMMUNITY(world, activity, until)
WHERE m.until >= datetime({epochSeconds: $first, timezone: 'Z'})
WITH p, m, c ORDER BY m.world, m.activity, m.until SKIP $skip LIMIT $limit
RETURN collect(elementId(p)) AS player, collect(c.id) AS community,
       collect(m.until.epochSeconds) AS end, collect(elementId(m)) AS stay

//: close_stays
UNWIND range(0, size($stay) - 1) AS i
MATCH ()-[m:IN_COMMUNITY]->() WHERE elementId(m) = $stay[i]
WITH m, datetime({epochSeconds: $end[i], timezone: 'Z'}) AS end
SET m.end = end, m.until = end

//: add_stays
MATCH (run:Run {world: $world, activity: $activity})
UNWIND range(0, size($community) - 1) AS i
OPTIONAL MATCH (known:Community {world: $world, activity: $activity, id: $community[i]})
MERGE (c:Community {world: $world, activity: $activity, id: $community[i]})
ON CREATE SET c.start = datetime({epochSeconds: $start[$first[i]], timezone: 'Z'})
// Merging this relationship would read the community's others, which grow with its history.
FOREACH (new IN CASE WHEN known IS NULL THEN [c] ELSE [] END | CREATE (new)-[:FOUND_BY]->(run))
WITH c, i
UNWIND range($first[i], $first[i + 1] - 1) AS j
MATCH (p) WHERE elementId(p) = $player[j]
WITH c, p, j, datetime({epochSeconds: $end[j], timezone: 'Z'}) AS until
CREATE (p)-[m:IN_COMMUNITY {
    world: $world, activity: $activity,
    start: datetime({epochSeconds: $start[j], timezone: 'Z'}), until: until,
    end: CASE WHEN $end[j] < $forever THEN until END
}]->(c)
WITH m, j WHERE $end[j] = $forever
RETURN collect($player[j]) AS player, collect(elementId(m)) AS stay

//: add_windows
MATCH (run:Run {world: $world, activity: $activity})
SET run.reached = datetime({epochSeconds: $windows[-1].end, timezone: 'Z'})
WITH run
UNWIND $windows AS window
CREATE (w:RunWindow {world: $world, activity: $activity})
SET w += window {
    .*, start: datetime({epochSeconds: window.start, timezone: 'Z'}),
    end: datetime({epochSeconds: window.end, timezone: 'Z'})
}

//: finish
MATCH (r:Run {world: $world, activity: $activity})
SET r.finished = true, r.reached = datetime({epochSeconds: $reached, timezone: 'Z'})

//: delete
MATCH (r:Run {world: $world, activity: $activity})
DETACH DELETE r
