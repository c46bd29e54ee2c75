// How many players are active each day, and for how long are they online?
// Active means seen online, in a session or starting an interaction. Hours need presence.
// A dip on a day with few hours observed is an outage of the trace.
WITH datetime(coalesce($from, '1970-01-02T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (t:TraceDay {world: $world})
WHERE t.source IN ['presence', 'sessions', 'interactions'] AND t.activity IS NOT NULL
  AND from <= t.day < to AND t.day.epochSeconds > 0 AND t.hidden_by IS NULL
WITH t.day AS day, collect(DISTINCT t.source) AS sources
OPTIONAL MATCH (d:OnlineDay {world: $world, day: day})
CALL (day, sources, d) {
    CALL (day, sources, d) {
        UNWIND d.players AS player
        RETURN player
        UNION ALL
        MATCH (a:Activity {world: $world}) WHERE a.name IS NOT NULL AND 'sessions' IN sources
        MATCH (s:Session {world: $world, activity: a.name})<-[:PLAYED]-(p)
        WHERE day < s.end <= day + duration('P1D')
        RETURN p.id AS player
        UNION ALL
        MATCH (a:Activity {world: $world}) WHERE a.name IS NOT NULL
        MATCH (p)-[r:INTERACTED {world: $world, activity: a.name}]->()
        WHERE day <= r.at < day + duration('P1D')
        RETURN p.id AS player
    }
    RETURN count(DISTINCT player) AS players
}
RETURN day, players,
       reduce(total = 0, seconds IN d.seconds | total + seconds) / 3600.0 AS hours,
       (reduce(total = 0, t IN d.observed_to | total + t.epochSeconds)
        - reduce(total = 0, t IN d.observed_from | total + t.epochSeconds)) / 3600.0 AS hours_observed
ORDER BY day
