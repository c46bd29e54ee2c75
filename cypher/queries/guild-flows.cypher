// From which guilds did a guild's members come, and to which did they go?
// Roles: guild=guild,other
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (g:Guild {world: $world, id: toString($guild)})<-[here:MEMBER_OF]-(p)-[there:MEMBER_OF]->(other)
WHERE other <> g
WITH from, to, p, CASE WHEN here.start < there.start THEN [here, there] ELSE [there, here] END AS spells
WITH from, to, p, spells[0] AS earlier, spells[1] AS later
WHERE from <= later.start < to
  AND NOT EXISTS { (p)-[m:MEMBER_OF]->() WHERE earlier.start < m.start < later.start }
RETURN endNode(earlier).id AS guild, endNode(later).id AS other, count(DISTINCT p) AS players
ORDER BY players DESC, guild, other
