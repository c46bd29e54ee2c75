// An Activity with `parts` has no ties of its own: `detect --together` combined others into it.

//: all
MATCH (a:Activity {world: $world}) WHERE a.name IS NOT NULL AND a.parts IS NOT NULL
RETURN a.name AS name, a.parts AS parts
ORDER BY name

//: set
MERGE (a:Activity {world: $world, name: $activity})
SET a.parts = $parts, a.stance = CASE WHEN $parts IS NOT NULL THEN 'friendly' END
