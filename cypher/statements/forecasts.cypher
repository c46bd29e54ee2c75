//: record
MATCH (w:World {world: $world})
MERGE (f:Forecast {world: $world, kind: $kind})
SET f.at = datetime({epochSeconds: $at, timezone: 'Z'}), f.horizon = duration({seconds: $horizon}),
    f.summary = $summary, f.modelled = $modelled, f.revision = w.revision

//: delete
MATCH (f:Forecast {world: $world, kind: $kind})
DETACH DELETE f
