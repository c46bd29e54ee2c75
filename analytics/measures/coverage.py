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
    players, seen = len(network.players), [np.zeros(0, np.int64)]
    for met in (each for layer in network.together for each in layer.encounters):
        ends = (met.times, met.ties.source), (met.times, met.ties.target)
        for times, who in (*ends, (met.stays.time, met.stays.player)):
            seen.append(pd.unique(times // DAY * players + who))
    days = pd.Series(pd.unique(np.concatenate(seen)) // players * DAY)
    return days[days != UNDATED].value_counts().sort_index()
