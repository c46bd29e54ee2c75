"""An alluvial diagram: a column for each window, and ribbons for the players who pass between."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ...model.names import guild_label
from ...model.time import DAY
from ...model.words import counted, moment
from .canvas import LINE, PALETTE, Canvas, Shape, box, ribbon
from .layout import NARROW, WIDE

_HEIGHT, _BAR, _GAP = 250, 8, 4
_NAMES = {WIDE: 240, NARROW: 150}
"""The room on the right."""


def draw_history(labels: pd.DataFrame, guilds: "pd.Series[str]", width: int) -> Canvas:
    """`labels` has each player's community, or -1, in a column named by each window's end."""
    guilds = guilds.reindex(labels.index)
    if width == NARROW and labels.shape[1] > 4:
        labels = labels.iloc[:, (labels.shape[1] - 1) % 2 :: 2]
    ends = labels.columns.to_numpy().tolist()
    ids, totals = np.unique(labels.to_numpy()[labels.to_numpy() >= 0], return_counts=True)
    drawn = pd.Index(ids[np.argsort(-totals, kind="stable")[: len(PALETTE)]])
    lanes = np.array([drawn.get_indexer(pd.Index(labels[end])) for end in ends])
    sizes = np.array([np.bincount(lane[lane >= 0], minlength=len(drawn)) for lane in lanes])

    per_player = (_HEIGHT - _GAP * len(drawn)) / max(sizes.sum(axis=1).max(), 1)
    heights = sizes * per_player
    tops = np.cumsum(heights + _GAP * (sizes > 0), axis=1) - heights
    lefts = np.linspace(0, width - _NAMES[width], len(ends))
    corners = lefts[:, None] + 1j * tops

    canvas = Canvas(width, _HEIGHT + LINE + 8)
    for before, after in pairwise(range(len(ends))):
        moves = lanes[[before, after]]
        moves, counts = np.unique(moves[:, (moves >= 0).all(axis=0)], axis=1, return_counts=True)
        leaving, arriving = corners[before] + _BAR, corners[after].copy()
        for (source, target), height in zip(moves.T, counts * per_player, strict=True):
            path = ribbon(leaving[source], arriving[target], height)
            canvas.add(Shape(path, PALETTE[source], opacity=0.4))
            leaving[source] += 1j * height
            arriving[target] += 1j * height
    for column, lane in np.argwhere(sizes):
        tip = f"Community {drawn[lane]}: {counted(sizes[column, lane], 'player')}"
        path = box(corners[column, lane], complex(_BAR, heights[column, lane]))
        canvas.add(Shape(path, PALETTE[lane], tip=tip))

    for end, left in zip(ends[::-1], lefts[::-1], strict=True):
        date = moment(end - 1, "%b") if end % DAY == 0 else moment(end, "%b %H:%M")
        canvas.label(complex(left + _BAR / 2, _HEIGHT + LINE), date)
    for lane in np.flatnonzero(heights[-1] + _GAP >= LINE - 3):
        shares = guilds[lanes[-1] == lane].value_counts(normalize=True)
        name = f"in {guild_label(shares.index[0])}" if shares.max() > 0.5 else "players"
        middle = corners[-1, lane] + complex(_BAR + 4, heights[-1, lane] / 2)
        canvas.label(middle, f"{sizes[-1, lane]:,} {name}", _NAMES[width] - 2 * _BAR, "start")
    if len(drawn) < len(ids):
        canvas.omits = f"The {len(drawn)} largest of {len(ids):,} communities are drawn."
    return canvas
