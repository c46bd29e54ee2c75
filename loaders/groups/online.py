"""Spells online, whether presence came as sweeps or as logins and logouts."""

import numpy as np
import pandas as pd

from ...model.tables import SPELLS, stack, table, with_types
from ..spells import joined, online_spells
from .visits import OPEN_WORLD, find_sightings, find_time_online


def sighted_spells(rows: pd.DataFrame) -> pd.DataFrame:
    """The `SPELLS` of those `PRESENCE` rows that are sightings."""
    rows = rows[rows["event"].isna()]
    if rows.empty:
        return table(SPELLS)
    sightings = find_sightings(rows, np.full(len(rows), OPEN_WORLD))
    player, start, end = find_time_online(sightings)
    return table(SPELLS, {"player": sightings.players[player], "start": start, "end": end})


def all_spells(sighted: list[pd.DataFrame], events: pd.DataFrame, pause: int) -> pd.DataFrame:
    """`SPELLS` in order. Those of a player with less than `pause` between them are one."""
    logged = [online_spells(events)[list(SPELLS)]] if len(events) else []
    return with_types(SPELLS, joined(stack(SPELLS, [*sighted, *logged]), ["player"], pause))
