"""Communities flowing through time, from the stored history of each activity."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.words import listed, percent
from ..drawing import PALETTE
from ..flow_picture import draw_flow
from ..page import Finding, Section

NAME, TITLE = "flow", "Communities through time"
COLUMNS = 9


@dataclass(frozen=True)
class Flow:
    """An activity's stored history, over two or more evenly spaced windows."""

    activity: str
    windows: pd.DataFrame
    stays: pd.DataFrame
    events: pd.DataFrame
    outdated: bool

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
        return Section(
            NAME,
            TITLE,
            missing="Following communities takes two windows or more. Run `guildgraph detect` with "
            "windows that are shorter than the data, such as `--window 1d --step 1d`.",
        )
    flows = [
        (history, draw_flow(history.labels(-(-len(history.ends) // COLUMNS)), guilds))
        for history in histories
    ]
    return Section(NAME, TITLE, {"flows": flows, "drawn": len(PALETTE)}, _findings(histories))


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
    evidence = f"The share of returning community-mates still together a window later: {shares}."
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
