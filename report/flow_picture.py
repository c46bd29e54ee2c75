"""An alluvial diagram: a column for each window, and ribbons for the players who pass between."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ..model.time import DAY
from ..model.words import counted, moment
from .drawing import PALETTE, WIDTH, Canvas, Picture

_HEIGHT, _BAR, _GAP, _LEFT, _RIGHT, _TEXT = 260, 8, 4, 40, 190, 11  # pixels


def draw_flow(labels: pd.DataFrame, guilds: "pd.Series[str]") -> Picture:
    """Draw the communities that hold most players.

    `labels` has each player's community, or -1, in a column for each window, named by its end.
    """
    ends = labels.columns.to_numpy().tolist()
    ids, totals = np.unique(labels.to_numpy()[labels.to_numpy() >= 0], return_counts=True)
    drawn = pd.Index(ids[np.argsort(-totals, kind="stable")[: len(PALETTE)]])
    lanes = np.array([drawn.get_indexer(pd.Index(labels[end])) for end in ends])
    sizes = np.array([np.bincount(lane[lane >= 0], minlength=len(drawn)) for lane in lanes])

    per_player = (_HEIGHT - _GAP * len(drawn)) / max(sizes.sum(axis=1).max(), 1)
    heights = sizes * per_player
    bottoms = _HEIGHT - np.cumsum(heights + _GAP * (sizes > 0), axis=1)
    lefts = np.linspace(_LEFT, WIDTH - _RIGHT, len(ends))
    corners = lefts[:, None] + 1j * bottoms
    canvas = Canvas(complex(0, -2 * _TEXT), complex(WIDTH, _HEIGHT))

    for before, after in pairwise(range(len(ends))):
        moves = lanes[[before, after]]
        moves, counts = np.unique(moves[:, (moves >= 0).all(axis=0)], axis=1, return_counts=True)
        leaving, arriving = corners[before] + _BAR, corners[after].copy()
        # From the bottom up, so that the ribbons of one bar do not cross each other.
        for (source, target), height in zip(moves.T[::-1], counts[::-1] * per_player, strict=True):
            canvas.ribbon(leaving[source], arriving[target], height, PALETTE[source])
            leaving[source] += 1j * height
            arriving[target] += 1j * height

    for column, lane in np.argwhere(sizes):
        canvas.box(corners[column, lane], complex(_BAR, heights[column, lane]), PALETTE[lane])
    for end, left in zip(ends, lefts, strict=True):
        date = moment(end - 1, "%b") if end % DAY == 0 else moment(end, "%b %H:%M")
        canvas.label(complex(left + _BAR / 2, -_TEXT), 2 * _LEFT + _BAR, "", date)

    last_guilds = guilds.reindex(labels.index)
    for lane in np.flatnonzero(heights[-1] + _GAP >= _TEXT):
        shares = last_guilds[lanes[-1] == lane].value_counts(normalize=True)
        guild = shares.index[0] if shares.max() > 0.5 else ""
        middle = corners[-1, lane] + complex(_BAR + 2, heights[-1, lane] / 2)
        canvas.label(
            middle, _RIGHT - 2 * _BAR, counted(sizes[-1, lane], "player"), guild, centred=False
        )
    return canvas.picture()
