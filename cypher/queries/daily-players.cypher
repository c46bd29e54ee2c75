// How many players are online each day, and for how long?
// Needs `guildgraph load presence`. `players` are those with a row that day, and `hours` their time online.
// A dip on a day with few hours observed is an outage of the trace.
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (d:OnlineDay {world: $world}) WHERE from <= d.day < to
RETURN d.day AS day, size(d.players) AS players,
       reduce(total = 0, seconds IN d.seconds | total + seconds) / 3600.0 AS hours,
       reduce(total = 0, i IN range(0, size(d.observed_from) - 1) |
           total + d.observed_to[i].epochSeconds - d.observed_from[i].epochSeconds
       ) / 3600.0 AS hours_observed
ORDER BY day
