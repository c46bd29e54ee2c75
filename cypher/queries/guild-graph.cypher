// What does a guild look like at a date, with its members and their communities?
// Needs `guildgraph detect`. Made for Browser, which draws the paths. It draws 12 members, first four
// from each of their three largest communities, in one activity: by default where they play together
// most. In the table, `shows` says what is drawn and `left_out` who is not.
// Roles: players=left_out text=shows
WITH datetime(coalesce($at, '9999-01-01T00:00Z')) AS at
MATCH (g:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-(p)
WHERE m.start <= at < m.until
WITH at, g, p ORDER BY p.id
WITH at, g, collect(p) AS members
WITH at, g, members, head(COLLECT {
    UNWIND members AS p
    MATCH (p)-[stay:IN_COMMUNITY]->(c)
    WHERE stay.start <= at < stay.until AND c.activity = coalesce($activity, c.activity)
    WITH c, collect(p) AS mates ORDER BY size(mates) DESC, c.id
    WITH c.activity AS activity, sum(size(mates) ^ 2) AS together,
         collect({place: c, first: mates[..4]})[..3] AS largest
    RETURN {activity: activity, largest: largest} ORDER BY together DESC, activity
}) AS chosen
WITH at, g, members, chosen, reduce(all = [], x IN coalesce(chosen.largest, []) | all + x.first) AS first
WITH at, g, members, chosen, (first + [p IN members WHERE NOT p IN first])[..12] AS drawn
UNWIND drawn AS p
MATCH membership = (g)<-[m:MEMBER_OF]-(p) WHERE m.start <= at < m.until
OPTIONAL MATCH community = (p)-[stay:IN_COMMUNITY]->(c)
WHERE stay.start <= at < stay.until AND c IN [x IN chosen.largest | x.place]
RETURN membership, community,
       toString(size(drawn)) + ' of ' + toString(size(members)) + ' members'
           + coalesce(', and their largest communities in ' + chosen.activity, '') AS shows,
       [x IN members WHERE NOT x IN drawn | x.id] AS left_out
ORDER BY p.id
