// How many joined and left a guild on each day?
// Those on the first roster, or in the guild on the day they were first online, are `first_seen`.
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-(p)
WITH from, to, collect(m) AS spells, collect(p.id) AS ids
CALL (ids) {
    MATCH (d:OnlineDay {world: $world}) WHERE d.day IS NOT NULL
    UNWIND [id IN d.players WHERE id IN ids] AS id
    WITH id, min(d.day) AS day
    RETURN collect(id) AS online, collect(id + toString(date(day))) AS first_days
}
CALL () {
    MATCH (d:TraceDay {world: $world, source: 'roster', activity: ''})
    WHERE d.day IS NOT NULL AND d.hidden_by IS NULL
    RETURN min(d.start) AS first_roster
}
UNWIND spells AS m
WITH from, to, m, startNode(m) AS p, online, first_days, first_roster
WITH from, to, m, CASE WHEN first_roster < m.start
    OR EXISTS { (p)-[earlier:MEMBER_OF]->() WHERE earlier.start < m.start }
    OR (coalesce(first_roster <> m.start, true) AND p.id IN online
        AND NOT p.id + toString(date(m.start)) IN first_days)
    THEN 1 ELSE 0 END AS joined
UNWIND [[m.start, joined, 0, 1 - joined], [m.end, 0, 1, 0]] AS change
WITH change WHERE from <= change[0] < to AND change[0].epochSeconds <> 0
RETURN datetime.truncate('day', change[0]) AS day, sum(change[1]) AS joined, sum(change[2]) AS left,
       sum(change[3]) AS first_seen
ORDER BY day DESC
