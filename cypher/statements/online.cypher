// Time online, as one OnlineDay with two parallel lists, and as a total on each player.

//: days
MATCH (d:OnlineDay {world: $world})
WHERE datetime({epochSeconds: $start, timezone: 'Z'}) <= d.day
  AND d.day < datetime({epochSeconds: $end, timezone: 'Z'})
RETURN d.day.epochSeconds AS day, d.players AS players, d.seconds AS seconds

//: coverage
MATCH (d:OnlineDay {world: $world})
WHERE datetime({epochSeconds: $start, timezone: 'Z'}) <= d.day
  AND d.day < datetime({epochSeconds: $end, timezone: 'Z'})
RETURN d.sweep_seconds AS interval,
       [t IN d.observed_from | t.epochSeconds] AS starts, [t IN d.observed_to | t.epochSeconds] AS ends
ORDER BY d.day

//: replace
OPTIONAL MATCH (old:OnlineDay {world: $world})
WHERE datetime({epochSeconds: $start, timezone: 'Z'}) <= old.day
  AND old.day < datetime({epochSeconds: $end, timezone: 'Z'})
  AND NOT old.day.epochSeconds IN [d IN $days | d.day]
DETACH DELETE old
WITH count(*) AS deleted
UNWIND $days AS d
MERGE (n:OnlineDay {world: $world, day: datetime({epochSeconds: d.day, timezone: 'Z'})})
SET n.sweep_seconds = d.interval, n.players = d.players, n.seconds = d.seconds,
    n.observed_from = [t IN d.starts | datetime({epochSeconds: t, timezone: 'Z'})],
    n.observed_to = [t IN d.ends | datetime({epochSeconds: t, timezone: 'Z'})]

//: add_to_totals
UNWIND range(0, size($player) - 1) AS i
MATCH (p) WHERE elementId(p) = $player[i]
SET p.seconds_online = nullIf(coalesce(p.seconds_online, 0) + $seconds[i], 0)
