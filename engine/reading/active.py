"""Reading who was active when."""

import pandas as pd

from ...analytics.guilds.active import ACTIVE_DAYS, FIRST_SIGHTINGS, ActiveDays
from ...cypher import kept
from ...loaders.kinds import KINDS
from ...model.tables import NO_GUILD, stack, table, with_types
from ...model.time import DAY, HOUR, UNDATED, Period
from .world import World


def read_active_days(world: World, period: Period) -> ActiveDays:
    """From the kept rows, which also hold players who met nobody. Undated rows do not count."""
    interactions = (name for name, each in world.activities.items() if each.has_interactions)
    streams = [kept.PRESENCE, kept.SESSIONS, *map(kept.interactions, interactions)]
    parts, sightings = [], []
    for source, stream in enumerate(streams):
        kind = KINDS[stream.source]
        for day, rows in world.kept.days(stream, period.clip(Period(UNDATED + DAY))):
            rows = rows.assign(time=kind.time(rows), player=world.numbers(rows[kind.players[0]]))
            rows = rows[rows["time"].between(period.start, period.end - 1) & (rows["player"] >= 0)]
            parts.append(_by_player(rows).assign(source=source, day=day))
            if stream == kept.PRESENCE:
                sightings.append(_first_sightings(rows))
    first = stack(FIRST_SIGHTINGS, sightings).drop_duplicates("player")
    return ActiveDays(world.players, with_types(ACTIVE_DAYS, stack(ACTIVE_DAYS, parts)), first)


def _by_player(rows: pd.DataFrame) -> pd.DataFrame:
    hourly = rows[["player"]].assign(hours=2 ** (rows["time"] % DAY // HOUR)).drop_duplicates()
    times = rows.groupby("player")["time"].agg(first="min", last="max")
    return pd.concat([times, hourly.groupby("player").sum()], axis=1).reset_index()


def _first_sightings(rows: pd.DataFrame) -> pd.DataFrame:
    first = rows.sort_values("time", kind="stable").drop_duplicates("player")
    return table(FIRST_SIGHTINGS, {**first, "guilded": first["guild"].fillna(NO_GUILD) != NO_GUILD})
