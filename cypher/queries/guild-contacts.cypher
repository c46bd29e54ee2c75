// With which other guilds do a guild's members interact or play?
// Players count for their guild at the period's end. `pairs` are distinct pairs of players.
WITH datetime(coalesce($from, '1900-01-01')) AS from, datetime(coalesce($to, '9999-01-01')) AS to
MATCH (g:Guild {world: $world, id: toString($guild)})<-[m:MEMBER_OF]-(p) WHERE m.start < to <= m.until
CALL (p, from, to) {
    MATCH (p)-[r:INTERACTED]-(contact) WHERE from <= r.at < to OR r.at.epochSeconds = 0
    RETURN r.activity AS activity, contact
    UNION
    MATCH (p)-[mine:PLAYED]->(s)<-[theirs:PLAYED]-(contact)
    WHERE from < s.end <= to AND mine.start < theirs.end AND theirs.start < mine.end
    RETURN s.activity AS activity, contact
}
WITH g, to, activity, contact, count(*) AS pairs WHERE activity = coalesce($activity, activity)
MATCH (contact)-[m:MEMBER_OF]->(other) WHERE m.start < to <= m.until AND other <> g
RETURN other.id AS other, activity, sum(pairs) AS pairs, count(contact) AS their_players
ORDER BY pairs DESC, other, activity
