"""Ties between the players of a session."""

import numpy as np
from numpy.typing import NDArray

from ..model.ties import UNIT, Ties
from ..model.time import MINUTE

Ints = NDArray[np.integer]


def session_ties(run: Ints, player: Ints, start: Ints, end: Ints) -> tuple[NDArray[np.int64], Ties]:
    """The ties within each session, and for each tie its session's last second.

    The arguments have an entry for each stay of a player in a session. A tie weighs the minutes that
    two players were there together, so a latecomer counts for less and a replacement is not tied to
    the player they replaced.
    """
    order = np.argsort(run, kind="stable")
    run, player = run[order], player[order].astype(np.int32)
    start, end = start[order].astype(np.int64), end[order].astype(np.int64)
    _, firsts, stays = np.unique(run, return_index=True, return_counts=True)
    last_second = np.repeat(np.maximum.reduceat(end, firsts) - 1, stays)

    later = np.repeat(firsts + stays, stays) - np.arange(len(run)) - 1
    one = np.repeat(np.arange(len(run)), later)
    other = one + 1 + np.arange(len(one)) - (np.cumsum(later) - later)[one]
    together = np.minimum(end[one], end[other]) - np.maximum(start[one], start[other])
    tied = (together > 0) & (player[one] != player[other])
    one, other = one[tied], other[tied]
    return last_second[one], Ties(player[one], player[other], together[tied] * UNIT // MINUTE)
