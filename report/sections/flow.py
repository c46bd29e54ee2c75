"""Communities flowing through time, from the stored history of each activity."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.words import duration, listed, percent
from ..blocks import Block, Finding, Heading, Section, Text, note
from ..pictures.canvas import Picture
from ..pictures.history import draw_history
from ..tables import ACTIVITY, Column, Table

NAME, TITLE = "flow", "Communities through time"
COLUMNS = 9

_EVENTS = {
    "born": "Born",
    "grow": "Grew",
    "shrink": "Shrank",
    "merge": "Merged",
    "split": "Split off",
    "end": "Ended",
}


@dataclass(frozen=True)
class Flow:
    """An activity's stored history, over two or more evenly spaced windows."""

    activity: str
    windows: pd.DataFrame
    stays: pd.DataFrame
    events: pd.DataFrame

    @property
    def ends(self) -> list[int]:
        return self.windows["end"].tolist()

    @property
    def window(self) -> int:
        """The length of a window, in seconds."""
        return self.ends[0] - int(self.windows["start"].iloc[0])

    def labels(self, every: int) -> pd.DataFrame:
        """Each player's community, or -1, in a few windows so far apart up to the last."""
        player, players = pd.factorize(self.stays["player"])
        community, start, stop = self.stays[["community", "start", "end"]].to_numpy().T
        columns = {}
        for end in reversed(self.ends[::-every][:COLUMNS]):
            held = (start <= end) & (end < stop)
            columns[end] = np.full(len(players), -1)
            columns[end][player[held]] = community[held]
        return pd.DataFrame(columns, players)


def flow(histories: Sequence[Flow], guilds: "pd.Series[str]") -> Section:
    if not histories:
        return Section(NAME, TITLE, [])
    blocks: list[Block] = [
        Text(
            "Each column is a window, dated by its end. Each colour is a community, and ribbons "
            "are the players who stay in or move between them. On the right is each community's "
            "last size, and its guild where one has the majority."
        )
    ]
    for history in histories:
        windows = f"{len(history.ends):,} windows of {duration(history.window)}"
        blocks.append(Heading(history.activity, windows))
        labels = history.labels(-(-len(history.ends) // COLUMNS))
        blocks.append(
            Picture(f"Communities in {history.activity}", partial(draw_history, labels, guilds))
        )

    counts = pd.DataFrame(
        {"activity": x.activity, **{kind: x.events["event"].eq(kind).sum() for kind in _EVENTS}}
        for x in histories
    )
    columns = {"activity": ACTIVITY} | {x: Column(name, "count") for x, name in _EVENTS.items()}
    blocks += [
        Table("events", "What happened to communities", counts, columns, None),
        note("These are counted over all windows.", "analyze events"),
    ]
    return Section(NAME, TITLE, blocks, _findings(histories))


def _findings(histories: Sequence[Flow]) -> list[Finding]:
    stayed = pd.Series({x.activity: _share_staying(x) for x in histories}).dropna()
    if stayed.empty:
        return []
    stayed = stayed.sort_values(ascending=False, kind="stable")
    if stayed.iloc[0] < 0.5:
        claim = "Communities change much from one window to the next."
    elif stayed.iloc[-1] >= 0.5:
        claim = "Most community-mates stay together from one window to the next."
    else:
        claim = f"Communities change least in {stayed.index[0]}."
    shares = listed(f"{percent(share)} in {activity}" for activity, share in stayed.items())
    evidence = (
        "Of a player's community-mates who still play a window later, the share still in the same "
        f"community is {shares}."
    )
    return [Finding(claim, evidence)]


def _share_staying(history: Flow) -> float:
    """Compared between windows that do not overlap, since shared days would flatter it."""
    step = history.ends[1] - history.ends[0]
    shares = []
    for earlier, later in pairwise(history.labels(-(-history.window // step)).to_numpy().T):
        both = (earlier >= 0) & (later >= 0)
        mates = _others_alike(earlier[both])
        kept = _others_alike((earlier * (later.max(initial=0) + 1) + later)[both])
        shares += (kept[mates > 0] / mates[mates > 0]).tolist()
    return float(np.mean(shares)) if shares else float("nan")


def _others_alike(values: NDArray[np.int64]) -> NDArray[np.intp]:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which] - 1
