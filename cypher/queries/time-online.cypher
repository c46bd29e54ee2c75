// How long is each player online?
// Needs `guildgraph load presence`. Counts the whole UTC days that start in the period.
// Roles: player=player
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (d:OnlineDay {world: $world}) WHERE from <= d.day < to
WITH d.players AS players, d.seconds AS seconds
UNWIND range(0, size(players) - 1) AS i
RETURN players[i] AS player, count(*) AS days, sum(seconds[i]) / 3600.0 AS hours
ORDER BY hours DESC, player
