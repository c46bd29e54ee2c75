"""Communities flowing through time, from the stored history of each activity."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from ..drawing import PALETTE
from ..flow_picture import draw_flow
from ..page import Finding, Section
from ..words import listed, percent

NAME, TITLE = "flow", "Communities through time"
COLUMNS = 9


@dataclass(frozen=True)
class History:
    activity: str
    window: int
    """The length of a window, in seconds."""

    ends: Sequence[int]
    """The ends of two or more evenly spaced windows."""

    intervals: pd.DataFrame
    """`player`, `community`, `start` and `end`."""

    events: "pd.Series[int]"
    """How many there were of each kind."""

    outdated: bool

    def windows(self, every: int) -> dict[int, "pd.Series[int]"]:
        """Each player's community in a few windows so far apart, counted back from the last."""
        rows = self.intervals.set_index("player")
        return {
            end: rows["community"][(rows["start"] <= end) & (end < rows["end"])]
            for end in reversed(self.ends[::-every][:COLUMNS])
        }


def flow(histories: Sequence[History], guilds: "pd.Series[str]") -> Section:
    if not histories:
        return Section(
            NAME,
            TITLE,
            missing="Following communities takes two windows or more. Run `guildgraph detect` with "
            "windows that are shorter than the data, such as `--window 1d --step 1d`.",
        )
    flows = [
        (history, draw_flow(history.windows(-(-len(history.ends) // COLUMNS)), guilds))
        for history in histories
    ]
    return Section(NAME, TITLE, {"flows": flows, "drawn": len(PALETTE)}, _findings(histories))


def _findings(histories: Sequence[History]) -> list[Finding]:
    stayed = pd.Series({x.activity: _share_staying(x) for x in histories}).dropna()
    if stayed.empty:
        return []
    stayed = stayed.sort_values(ascending=False, kind="stable")
    if stayed.iloc[0] < 0.5:
        claim = "Most players change community as time passes."
    elif stayed.iloc[-1] >= 0.5:
        claim = "Most players keep to their community."
    else:
        claim = f"Communities last best in {stayed.index[0]}."
    shares = listed(f"{percent(share)} in {activity}" for activity, share in stayed.items())
    return [
        Finding(
            claim, f"Of those who play in two windows running, the same community keeps {shares}."
        )
    ]


def _share_staying(history: History) -> float:
    """Compared between windows that do not overlap, since shared days would flatter it."""
    step = history.ends[1] - history.ends[0]
    stayed = returned = 0
    for earlier, later in pairwise(history.windows(-(-history.window // step)).values()):
        earlier, later = earlier.align(later, join="inner")
        stayed += int((earlier == later).sum())
        returned += len(later)
    return stayed / returned if returned else float("nan")
