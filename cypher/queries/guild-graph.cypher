// What does a guild look like at a date, with its members and their communities?
// Needs `guildgraph detect`. Made for Browser, which draws the paths. It draws at most 40 members,
// and the table's column `shows` says how many that leaves out.
WITH datetime(coalesce($at, '9999-01-01T00:00Z')) AS at
MATCH membership = (:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-(p)
WHERE m.start <= at < m.until
WITH at, membership, p, COLLECT {
    MATCH community = (p)-[stay:IN_COMMUNITY]->(c)
    WHERE stay.start <= at < stay.until AND c.activity = coalesce($activity, c.activity)
    RETURN community ORDER BY c.activity
} AS communities
ORDER BY size(communities) DESC, p.id
WITH count(*) AS members, collect({membership: membership, communities: communities})[..40] AS drawn
WITH members, drawn, [path IN reduce(all = [], x IN drawn | all + x.communities) | nodes(path)[1]] AS places
UNWIND drawn AS member
// A community with one member in the picture would only crowd it.
WITH members, drawn, member,
     [path IN member.communities WHERE size([c IN places WHERE c = nodes(path)[1]]) > 1] AS shared
UNWIND CASE shared WHEN [] THEN [null] ELSE shared END AS community
RETURN member.membership AS membership, community,
       toString(size(drawn)) + ' of ' + toString(members) + ' members, those in most communities first, '
           + 'and the communities that two of them share' AS shows
ORDER BY nodes(membership)[1].id, nodes(community)[1].activity
