"""An alluvial diagram: a column for each window, and ribbons for the players who pass between."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from ..model.time import DAY
from .drawing import PALETTE, WIDTH, Canvas, Picture
from .words import moment

_HEIGHT, _BAR, _GAP, _LEFT, _RIGHT, _TEXT = 280, 8, 4, 45, 150, 11  # pixels


def draw_flow(windows: Mapping[int, "pd.Series[int]"], guilds: "pd.Series[str]") -> Picture:
    """Draw the communities that hold most players over these windows, which are keyed by end."""
    labels = pd.concat(windows, names=["end", "player"]).rename("community").reset_index()
    drawn = labels["community"].value_counts().sort_index().nlargest(len(PALETTE)).index
    labels = labels[labels["community"].isin(drawn)]
    colours = dict(zip(drawn, PALETTE, strict=False))
    sizes = labels.groupby(["community", "end"]).size().unstack(fill_value=0)
    sizes = sizes.reindex(index=drawn, columns=list(windows), fill_value=0)

    per_player = (_HEIGHT - _GAP * len(drawn)) / max(sizes.sum().max(), 1)
    bottoms = _HEIGHT - (sizes * per_player + _GAP * (sizes > 0)).cumsum()
    lefts = dict(zip(windows, np.linspace(_LEFT, WIDTH - _RIGHT, len(windows)), strict=True))
    canvas = Canvas(complex(0, -2 * _TEXT), complex(WIDTH, _HEIGHT))

    for before, after in pairwise(windows):
        moves = labels[labels["end"] == before].merge(labels[labels["end"] == after], on="player")
        counts = moves.groupby(["community_x", "community_y"]).size().to_dict()
        leaving, arriving = bottoms[before].to_dict(), bottoms[after].to_dict()
        for source in drawn[::-1]:
            for target in drawn[::-1]:
                if height := counts.get((source, target), 0) * per_player:
                    start = complex(lefts[before] + _BAR, leaving[source])
                    canvas.ribbon(
                        start, complex(lefts[after], arriving[target]), height, colours[source]
                    )
                    leaving[source] += height
                    arriving[target] += height

    for end, left in lefts.items():
        date = moment(end - 1, "%b") if end % DAY == 0 else moment(end, "%b %H:%M")
        canvas.label(complex(left + _BAR / 2, -_TEXT), 2 * _LEFT, "", date)
        for community in drawn[sizes[end] > 0]:
            corner = complex(left, bottoms[end][community])
            canvas.box(
                corner, complex(_BAR, sizes[end][community] * per_player), colours[community]
            )

    last = max(windows)
    for community in drawn:
        members = windows[last].index[windows[last] == community]
        height = len(members) * per_player
        if height + _GAP >= _TEXT:
            own = guilds.reindex(members).value_counts(normalize=True)
            middle = complex(lefts[last] + _BAR + 2, bottoms[last][community] + height / 2)
            guild = own.index[0] if own.max() > 0.5 else ""
            canvas.label(middle, _RIGHT - 2 * _BAR, f"{len(members):,}", guild, centred=False)
    return canvas.picture()
