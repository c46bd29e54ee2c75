// What does a guild look like at a date, with its members and their communities?
// Made for Browser, which draws the paths.
WITH datetime(coalesce($at, '9999-01-01')) AS at
MATCH membership = (:Guild {world: $world, id: $guild})<-[m:MEMBER_OF]-(p)
WHERE m.start <= at < m.until
OPTIONAL MATCH community = (p)-[stay:IN_COMMUNITY]->(c)
WHERE stay.start <= at < stay.until AND c.activity = coalesce($activity, c.activity)
RETURN membership, community
ORDER BY p.id, c.activity
LIMIT 250
