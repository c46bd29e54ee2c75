//: any_other
MATCH (d:TraceDay {world: $world}) WHERE d.day.timezone <> 'Z'
RETURN 1 LIMIT 1

//: convert
// The kept rows come last, since they show whether this has been done.
CALL () {
    MATCH (:Player|Guild|Community|FormerCommunity {world: $world})
          -[e:PLAYED|INTERACTED|LINKED|MEMBER_OF|IN_COMMUNITY|CHANGED|BECAME|RELATED]->()
    RETURN e
    UNION ALL
    MATCH (e:Session|OnlineDay|Run|RunWindow|Community|FormerCommunity|Team|FormerTeam|Move
            |Forecast|Result {world: $world})
    RETURN e
    UNION ALL
    MATCH (e:TraceDay {world: $world}) RETURN e
}
CALL (e) {
    WITH e, [
        t IN [e.start, e.end, e.until, e.at, e.day, e.since, e.reached, e.outdated_from,
              e.first_session, e.last_session] |
        CASE WHEN t IS :: ZONED DATETIME NOT NULL THEN datetime({datetime: t, timezone: 'Z'})
             ELSE t END
    ] AS t
    SET e += {
        start: t[0], end: t[1], until: t[2], at: t[3], day: t[4], since: t[5], reached: t[6],
        outdated_from: t[7], first_session: t[8], last_session: t[9],
        observed_from: [x IN e.observed_from | datetime({datetime: x, timezone: 'Z'})],
        observed_to: [x IN e.observed_to | datetime({datetime: x, timezone: 'Z'})]
    }
} IN TRANSACTIONS OF 10000 ROWS
