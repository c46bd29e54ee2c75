"""Reading who was active when."""

import pandas as pd

from ...analytics.guilds.active import ActiveDays
from ...cypher import kept
from ...loaders.kinds import KINDS
from ...model.tables import Shape, stack
from ...model.time import DAY, UNDATED, Period
from .world import World

_SHAPE: Shape = dict.fromkeys(["source", "day", "player", "first", "last"], "int64")


def read_active_days(world: World, period: Period) -> ActiveDays:
    """From the kept rows, which also hold players who met nobody. Undated rows do not count."""
    interactions = (name for name, each in world.activities.items() if each.has_interactions)
    streams = [kept.PRESENCE, kept.SESSIONS, *map(kept.interactions, interactions)]
    parts = []
    for source, stream in enumerate(streams):
        kind = KINDS[stream.source]
        for day, rows in world.kept.days(stream, period.clip(Period(UNDATED + DAY))):
            times = pd.Series(kind.time(rows), rows.index)
            inside = times.between(period.start, period.end - 1)
            seen = times[inside].groupby(rows[kind.players[0]][inside]).agg(first="min", last="max")
            player = world.numbers(seen.index.to_series())
            parts.append(seen.assign(source=source, day=day, player=player)[player >= 0])
    return ActiveDays(world.players, stack(_SHAPE, parts).astype(_SHAPE))
