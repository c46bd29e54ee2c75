//: set_guilds
MATCH (g:Guild {world: $world}) WHERE g.id IS NOT NULL
SET g += coalesce($properties[g.id], $absent)

//: record
MATCH (w:World {world: $world})
MERGE (f:Forecast {world: $world, kind: $kind})
SET f.at = datetime({epochSeconds: $at}), f.horizon = duration({seconds: $horizon}),
    f.summary = $summary, f.revision = w.revision

//: stored
MATCH (w:World {world: $world}), (f:Forecast {world: $world})
RETURN f.kind AS kind, f.at.epochSeconds AS at, f.summary AS summary,
       f.revision <> w.revision AS outdated
