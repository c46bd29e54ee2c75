// How is a guild split across communities at a date?
// Needs `guildgraph detect`.
// A share is of all the guild's members, so what is missing from 1 took no part in the activity.
// Roles: activity=activity community=community share=share
WITH datetime(coalesce($at, '9999-01-01T00:00Z')) AS at
MATCH (:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-(p)
WHERE m.start <= at < m.until
WITH at, collect(p) AS everyone
UNWIND everyone AS p
MATCH (p)-[stay:IN_COMMUNITY]->(c:Community)
WHERE stay.start <= at < stay.until AND c.activity = coalesce($activity, c.activity)
WITH c, size(everyone) AS total, count(p) AS members
RETURN c.activity AS activity, c.id AS community, members, 1.0 * members / total AS share
ORDER BY activity, members DESC, community
