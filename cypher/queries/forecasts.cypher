// Which forecasts are stored, from what moment, and how well did each do in its backtest?
// Needs `guildgraph forecast`.
// Roles: text=kind,summary
MATCH (w:World {world: $world}), (f:Forecast {world: $world})
UNWIND f.summary AS summary
RETURN f.kind AS kind, f.at AS at, f.revision <> w.revision AS outdated, summary
ORDER BY kind, summary
