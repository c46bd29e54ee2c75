"""Telling friends from foes in sessions that hold both, by who meets again elsewhere.

A pair's lift is how often they meet again, over how often their attendance alone would have it.
Where each session is one team, nearly every lift is about one, and sharpening the ties by it would
only part a guild's teams. So the data decides how much the lift counts. Guilds play no part.
"""

import numpy as np
from scipy.sparse import csr_array

from ...model.jit import kernel
from ...model.ties import Ties
from ..compiled import Floats, Int32s, Int64s
from .adjacency import reweigh, rows

_ONE_TEAM, _SEVERAL_TEAMS = 0.03, 0.08
"""Shares of the expected reunions that are clearly missing. Between these the power rises."""

_POWER = 6
_HIGHEST = 5.0
"""A greater lift says no more, and its power could overflow a sum of weights."""

_STEP = 2.0**-10
"""Multiples of this have exact products and sums, so the order of sessions has no effect."""


def lifted(ties: Ties, attendance: csr_array) -> Ties:
    """The ties, each pair once, weighted by a power of their lift."""
    if not len(ties):
        return ties
    found, expected = reunions(ties, attendance)
    # Chance alone often takes half of a pair's reunions, and gives strangers a few.
    missing = np.maximum(expected - 2 * found, 0).sum() / (found.sum() + len(ties) / 2)
    power = round(np.interp(missing, [_ONE_TEAM, _SEVERAL_TEAMS], [0, _POWER]))
    lift = np.minimum((found + 1) / (expected + 1), _HIGHEST)
    return Ties(ties.source, ties.target, np.ceil(ties.weight * lift**power).astype(np.int64))


def reunions(ties: Ties, attendance: csr_array) -> tuple[Floats, Floats]:
    """For each pair, summed over their sessions: their other sessions together, and those expected.

    As in modularity, two players of a session are expected to share its reunions in proportion to
    how many each has with all the others there.
    """
    again = attendance @ attendance.T
    again.data -= 1
    visitors, each = csr_array(attendance.T), np.empty(attendance.nnz)
    scratch = np.zeros(attendance.shape[0])
    _sum_by_session(*rows(again), again.data, *rows(attendance), *rows(visitors), scratch, each)
    total = np.bincount(attendance.indices, each).clip(min=1)[attendance.indices]
    shares = reweigh(attendance, np.rint(each / np.sqrt(total) / _STEP) * _STEP)
    pair = ties.source, ties.target
    others = again.sorted_indices()[pair]
    return others * (others + 1), (shares @ shares.T).sorted_indices()[pair]


@kernel
def _sum_by_session(
    mates_from: Int64s,
    mate: Int32s,
    again: Floats,
    sessions_from: Int64s,
    session: Int32s,
    visitors_from: Int64s,
    visitor: Int32s,
    scratch: Floats,
    sums: Floats,
) -> None:
    """For each player and session of theirs, the sum of `again` with the others in it."""
    for player in range(len(scratch)):
        for at in range(mates_from[player], mates_from[player + 1]):
            scratch[mate[at]] = again[at] * (mate[at] != player)
        for at in range(sessions_from[player], sessions_from[player + 1]):
            total = 0.0
            for other in range(visitors_from[session[at]], visitors_from[session[at] + 1]):
                total += scratch[visitor[other]]
            sums[at] = total
