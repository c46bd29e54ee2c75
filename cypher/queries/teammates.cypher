// Who are a player's regular team-mates?
// Only the time that both spent in a session counts.
// Roles: player=teammate activity=activity
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (:Player {world: $world, id: toString($player)})-[mine:PLAYED]->(s:Session)<-[theirs:PLAYED]-(mate)
WHERE from < s.end <= to AND s.activity = coalesce($activity, s.activity) AND mate.id <> toString($player)
WITH mate, s,
     CASE WHEN mine.start > theirs.start THEN mine.start ELSE theirs.start END AS met,
     CASE WHEN mine.end < theirs.end THEN mine.end ELSE theirs.end END AS parted
WHERE met < parted
RETURN mate.id AS teammate, s.activity AS activity, count(DISTINCT s) AS sessions,
       sum(parted.epochSeconds - met.epochSeconds) / 3600.0 AS hours
ORDER BY hours DESC, teammate, activity
