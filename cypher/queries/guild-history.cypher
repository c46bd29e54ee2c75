// How many joined and left a guild on each day?
// A player joins when first known to be a member, so the first day counts all who were there.
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-()
UNWIND [[m.start, 1, 0], [m.end, 0, 1]] AS change
WITH change WHERE from <= change[0] < to AND change[0].epochSeconds <> 0
RETURN datetime.truncate('day', change[0]) AS day, sum(change[1]) AS joined, sum(change[2]) AS left
ORDER BY day DESC
