"""Spells online, whether presence came as sweeps or as logins and logouts."""

import pandas as pd

from ...model.tables import SPELLS, stack, table
from ..spells import online_spells, stretches
from .visits import OPEN_WORLD, find_sightings, find_time_online


def sighted_spells(rows: pd.DataFrame) -> pd.DataFrame:
    """The `SPELLS` of those `PRESENCE` rows that are sightings."""
    rows = rows[rows["event"].isna()]
    if rows.empty:
        return table(SPELLS)
    player, ids = pd.factorize(rows["player"])
    sightings = find_sightings(player, rows["time"].to_numpy(), player * 0 + OPEN_WORLD)
    player, start, end = find_time_online(*sightings)
    return table(SPELLS, {"player": ids[player], "start": start, "end": end})


def all_spells(sighted: list[pd.DataFrame], events: pd.DataFrame, pause: int) -> pd.DataFrame:
    """`SPELLS` in order. Those of a player with less than `pause` between them are one."""
    logged = [online_spells(events)[list(SPELLS)]] if len(events) else []
    rows = stack(SPELLS, [*sighted, *logged]).sort_values(["player", "start"], ignore_index=True)
    stretch = rows.groupby(stretches(rows, ["player"], pause))
    return table(SPELLS, dict(stretch.agg({"player": "first", "start": "min", "end": "max"})))
