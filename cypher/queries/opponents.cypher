// Whom has a player faced?
// Needs `guildgraph load sessions` with sides. Only the time that both spent in a match counts.
// Roles: player=opponent activity=activity
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (:Player {world: $world, id: toString($player)})-[mine:PLAYED]->(s:Session)
WHERE from < s.end <= to AND s.activity = coalesce($activity, s.activity) AND s.side IS NOT NULL
MATCH (other:Session {world: $world, id: s.id})
WHERE other.side IS NOT NULL AND other.side <> s.side AND other.activity = s.activity
MATCH (other)<-[theirs:PLAYED]-(opponent)
WITH opponent, s,
     CASE WHEN mine.start > theirs.start THEN mine.start ELSE theirs.start END AS met,
     CASE WHEN mine.end < theirs.end THEN mine.end ELSE theirs.end END AS parted
WHERE met < parted AND opponent.id <> toString($player)
RETURN opponent.id AS opponent, s.activity AS activity, count(DISTINCT s) AS sessions,
       sum(parted.epochSeconds - met.epochSeconds) / 3600.0 AS hours
ORDER BY hours DESC, opponent, activity
