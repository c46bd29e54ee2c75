// Communities that carry users' own data wait as FormerCommunity nodes while windows are redone.

//: set_aside
MATCH ()-[m:IN_COMMUNITY {world: $world, activity: $activity}]->(c:Community)
WHERE m.until > datetime({epochSeconds: $reached, timezone: 'Z'})
  AND c.start > datetime({epochSeconds: $reached, timezone: 'Z'})
WITH DISTINCT c
WHERE size(labels(c)) > 1 OR size(keys(c)) > 4
   OR EXISTS { (c)-[:!IN_COMMUNITY&!FOUND_BY&!CHANGED&!BECAME]-() }
MATCH (c)-[found:FOUND_BY]->(run)
DELETE found
CREATE (c)-[:SET_ASIDE]->(run)
REMOVE c:Community
SET c:FormerCommunity
WITH c
MATCH (p)-[:IN_COMMUNITY {start: c.start}]->(c)
CREATE (p)-[:FOUNDED_FORMER]->(c)

//: waiting
MATCH (:Run {world: $world, activity: $activity})<-[:SET_ASIDE]-(c)
RETURN elementId(c) AS node, [(p)-[:FOUNDED_FORMER]->(c) | elementId(p)] AS players

//: hand_over
MATCH (c:FormerCommunity) WHERE elementId(c) = $node
  AND NOT EXISTS { (:Community {world: $world, activity: $activity, id: $community}) }
REMOVE c:FormerCommunity
SET c.id = $community, c.start = datetime({epochSeconds: $start, timezone: 'Z'})
SET c:Community
WITH c
MATCH (c)-[:SET_ASIDE]->(run)
CREATE (c)-[:FOUND_BY]->(run)
WITH c
MATCH (c)-[r:SET_ASIDE|FOUNDED_FORMER]-()
DELETE r

//: delete
MATCH (:Run {world: $world, activity: $activity})<-[:SET_ASIDE]-(c)
DETACH DELETE c
RETURN count(*) AS lost
