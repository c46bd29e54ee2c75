// Which guilds has a player been in?
// A membership that lasts has no end. One from a roster without times has no start either.
// Roles: guild=guild
MATCH (:Player {world: $world, id: toString($player)})-[m:MEMBER_OF]->(g:Guild)
RETURN g.id AS guild, CASE WHEN m.start.epochSeconds <> 0 THEN m.start END AS start, m.end AS end
ORDER BY m.start
