"""How much two visitors of a zone played together in the weeks before.

The evidence is the groups that times alone gave, never those that this evidence shaped. Otherwise
each week would depend on the one before, back to the first.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from ...model.jit import kernel
from ...model.time import DAY, HOUR
from ..arrays import Floats, Ints

HISTORY = 14
"""The days before a visit that count."""

_PRIOR_HOURS = 3
"""Hours with nobody that are added to each history, so that one short meeting says little."""


def familiarity(
    history: pd.DataFrame, player: Ints, start: Ints, end: Ints, block: Ints
) -> coo_array:
    """From 0 to 1, for each two visits that meet: the cosine of their players' earlier attendance.

    `history` has `run`, `start`, `end` and the `player` numbers of these visits.
    """
    run_ends = history.groupby("run")["end"].transform("max")
    history = history.assign(closed=run_ends, seconds=history["end"] - history["start"])
    history = history.groupby(["player", "closed", "run"], as_index=False)[["seconds"]].sum()
    closed, seconds = history["closed"].to_numpy(), history["seconds"].to_numpy()
    span = max(closed.max(initial=0), start.max()) + 1
    key = history["player"].to_numpy() * span + closed
    # No visit may draw on a later day than that of any session in its block.
    midnight = -(-pd.Series(end).groupby(block).transform("min").to_numpy() // DAY) * DAY
    first, last = (
        np.searchsorted(key, player * span + time, side="right")
        for time in ((start - HISTORY * DAY).clip(min=0), np.minimum(start, midnight))
    )
    so_far, (run, runs) = np.append(0, np.cumsum(seconds)), pd.factorize(history["run"])
    total = so_far[last] - so_far[first] + _PRIOR_HOURS * HOUR
    visits = tuple(np.stack([block, start, end, first, last, total]))
    order = np.lexsort((start, block))
    order = order[(first < last)[order]]
    capacity, count = 0, 16 * len(order)
    ends, shared = np.empty((2, 0), np.int64), np.empty(0)
    while count > capacity:
        capacity, ends, shared = count, np.empty((2, count), np.int64), np.empty(count)
        count = _sum_shared(visits, order, run, seconds, np.zeros(len(runs)), ends, shared)
    ends, cosine = ends[:, :count], shared[:count] / 1024**2
    pairs = tuple(np.hstack([ends, ends[::-1]]))
    return coo_array((np.tile(cosine, 2), pairs), shape=(len(player), len(player)))


@kernel
def _sum_shared(
    visits: tuple[Ints, ...],
    order: Ints,
    run: Ints,
    seconds: Ints,
    own: Floats,
    ends: Ints,
    sums: Floats,
) -> int:
    """Count the pairs that share a run, and write all that fit.

    The terms are whole numbers, so that their sum is exact in any order.
    """
    block, start, end, first, last, total = visits
    count = 0
    for place, one in enumerate(order):
        for row in range(first[one], last[one]):
            own[run[row]] = np.rint(1024 * np.sqrt(seconds[row] / total[one]))
        for other in order[place + 1 :]:
            if block[other] != block[one] or start[other] >= end[one]:
                break
            shared = 0.0
            for row in range(first[other], last[other]):
                if own[run[row]]:
                    shared += own[run[row]] * np.rint(1024 * np.sqrt(seconds[row] / total[other]))
            if shared and count < len(sums):
                ends[0, count], ends[1, count], sums[count] = one, other, shared
            count += shared > 0
        for row in range(first[one], last[one]):
            own[run[row]] = 0
    return count
