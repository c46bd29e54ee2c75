"""Stored communities as a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..model.errors import NoDataError
from ..model.tables import with_datetimes
from ..model.time import Moment, Period
from ._internal.world import History, reading


def communities(
    *,
    world: str = "default",
    activities: str | Sequence[str] | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
) -> pd.DataFrame:
    """A row for each player and window of the latest detection, of windows within the period."""
    period = Period.parse(start, end)
    with reading(world) as source:
        chosen = source.choose(activities)
        if not activities:
            chosen = [activity for activity in chosen if source.run(activity)] or chosen
        parts = {activity.name: _by_window(source.history(activity), period) for activity in chosen}
    rows = pd.concat(parts, names=["activity"]).reset_index(level="activity")
    if rows.empty and period != Period():
        raise NoDataError(f"No detected window with players in it lies within {period}.")
    return with_datetimes(rows.reset_index(drop=True), "window_start", "window_end")


def _by_window(history: History, period: Period) -> pd.DataFrame:
    windows = history.windows
    windows = windows[(windows["start"] >= period.start) & (windows["end"] <= period.end)]
    starts, ends = windows["start"].to_numpy(), windows["end"].to_numpy()
    first, last = (np.searchsorted(ends, history.stays[edge]) for edge in ("start", "end"))
    stay = np.repeat(np.arange(len(first)), last - first)
    window = first[stay] + np.arange(len(stay)) - np.searchsorted(stay, stay)
    order = np.argsort(window, kind="stable")
    rows = history.stays.iloc[stay[order]]
    return pd.DataFrame(
        {
            "window_start": starts[window[order]],
            "window_end": ends[window[order]],
            "player": rows["player"].array,
            "community": rows["community"].array,
        }
    )
