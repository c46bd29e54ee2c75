// Where do groups play most, how large are they, and how long do they stay?
// Roles: activity=activity text=zone
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (a:Activity {world: $world}) WHERE a.name = coalesce($activity, a.name)
MATCH (s:Session {world: $world, activity: a.name}) WHERE from < s.end <= to
WITH s, COUNT { MATCH (s)<-[:PLAYED]-(p) RETURN DISTINCT p } AS players
RETURN s.activity AS activity, s.zone AS zone, count(s) AS sessions, avg(players) AS mean_players,
       avg(s.end.epochSeconds - s.start.epochSeconds) / 60.0 AS mean_minutes
ORDER BY sessions DESC, activity, zone
