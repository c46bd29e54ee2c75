// With which other guilds do a guild's members interact or play?
// Players count for their guild at the period's end. `pairs` are distinct pairs of players.
// Roles: guild=other activity=activity
WITH datetime(coalesce($from, '1900-01-01T00:00Z')) AS from,
     datetime(coalesce($to, '9999-01-01T00:00Z')) AS to
MATCH (g:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-(p) WHERE m.start < to <= m.until
WITH g, from, to, collect(p) AS members
CALL (members, from, to) {
    UNWIND members AS p
    MATCH (p)-[r:INTERACTED]-(contact) WHERE from <= r.at < to OR r.at.epochSeconds = 0
    RETURN r.activity AS activity, contact, p
    UNION
    UNWIND members AS p
    MATCH (p)-[mine:PLAYED]->(s)
    WITH s, collect([p, mine.start.epochSeconds, mine.end.epochSeconds]) AS stays
    WHERE from < s.end <= to
    WITH s, stays, s.activity AS activity
    MATCH (s)<-[theirs:PLAYED]-(contact)
    WITH activity, contact, stays, theirs.start.epochSeconds AS start, theirs.end.epochSeconds AS end
    UNWIND [stay IN stays WHERE stay[1] < end AND start < stay[2] | stay[0]] AS p
    RETURN activity, contact, p
}
WITH g, to, activity, contact, count(*) AS pairs WHERE activity = coalesce($activity, activity)
MATCH (contact)-[m:MEMBER_OF]->(other) WHERE m.start < to <= m.until AND other <> g
RETURN other.id AS other, activity, sum(pairs) AS pairs, count(contact) AS their_players
ORDER BY pairs DESC, other, activity
