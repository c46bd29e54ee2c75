"""Which days and players a network's data covers."""

import numpy as np
import pandas as pd

from ...model.ties import NONE
from ...model.time import DAY, UNDATED, Period
from ..network.network import Network


def activity_coverage(network: Network) -> pd.DataFrame:
    """For each activity: its players, those with a guild, its days and their period, if dated."""
    rows = []
    for layer in network.layers:
        times = layer.times[layer.times != UNDATED]
        guilded = np.count_nonzero(network.guild_codes[layer.members] != NONE)
        days, period = len(pd.unique(times // DAY)), None
        if days:
            period = Period(times[0], times[-1] + 1)
        rows.append((layer.activity, layer.hostile, len(layer.members), guilded, days, period))
    columns = ["activity", "hostile", "players", "guilded", "days", "period"]
    return pd.DataFrame(rows, columns=columns)


def daily_players(network: Network) -> "pd.Series[int]":
    """How many played with someone, by the start of each UTC day on which anyone did."""
    seen: dict[int, set[int]] = {}
    for layer in network.together:
        for day, ties in layer.days():
            seen.setdefault(day, set()).update(ties.members.tolist())
    counts = {day: len(players) for day, players in seen.items() if players}
    return pd.Series(counts, dtype="int64").sort_index()
