"""What an activity's detection stored, and the tables that are read from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...model.time import Period
from .events import life_events


@dataclass(frozen=True)
class DetectionHistory:
    """`windows` and `stays` have the shapes `WINDOWS` and `STAYS`."""

    method: str
    windows: pd.DataFrame
    stays: pd.DataFrame

    def within(self, period: Period) -> pd.DataFrame:
        windows = self.windows
        return windows[(windows["start"] >= period.start) & (windows["end"] <= period.end)]

    def labels(self, window_end: int) -> "pd.Series[int]":
        """Each player's community in the window that ends at this moment."""
        held = (self.stays["start"] <= window_end) & (window_end < self.stays["end"])
        return self.stays[held].set_index("player")["community"]

    def by_window(self, period: Period) -> pd.DataFrame:
        """A row for each player of each window within the period."""
        starts, ends = self.within(period)[["start", "end"]].to_numpy().T
        first, last = (np.searchsorted(ends, self.stays[edge]) for edge in ("start", "end"))
        stay = np.repeat(np.arange(len(first)), last - first)
        window = first[stay] + np.arange(len(stay)) - np.searchsorted(stay, stay)
        order = np.argsort(window, kind="stable")
        rows = self.stays.iloc[stay[order]]
        return pd.DataFrame(
            {
                "window_start": starts[window[order]],
                "window_end": ends[window[order]],
                "player": rows["player"].array,
                "community": rows["community"].array,
            }
        )

    @cached_property
    def events(self) -> pd.DataFrame:
        return life_events(self.stays, self.windows["end"].iloc[0])

    def scores(self, memberships: pd.DataFrame, period: Period) -> pd.DataFrame:
        """Each window's agreement with the guilds at its end, and with the window before."""
        # Imported here because Numba takes a while to load, and a load needs no score.
        from ..scores import ami, nmi

        rows, before = [], pd.Series(dtype="int64")
        for start, end in self.within(period)[["start", "end"]].to_numpy():
            labels = self.labels(end)
            held = memberships[(memberships["start"] < end) & (end <= memberships["end"])]
            guilds, found = held.set_index("player")["guild"].align(labels, join="inner")
            fit = (nmi(guilds, found), ami(guilds, found)) if len(found) else (np.nan, np.nan)
            old, new = before.align(labels, join="inner")
            steadiness = nmi(old, new) if len(new) else np.nan
            rows.append((self.method, start, end, len(found), *fit, steadiness))
            before = labels
        columns = ["method", "window_start", "window_end", "players", "nmi", "ami", "steadiness"]
        return pd.DataFrame(rows, columns=columns)
