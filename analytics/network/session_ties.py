"""Ties between the players of a session."""

import numpy as np
from numpy.typing import NDArray

from ...model.ties import UNIT, Ties
from ...model.time import MINUTE

Ints = NDArray[np.integer]


def session_ties(run: Ints, player: Ints, start: Ints, end: Ints) -> tuple[NDArray[np.int64], Ties]:
    """The ties within each session, and for each tie its session's last second.

    The arguments have an entry for each stay of a player in a session. A tie weighs the minutes
    that two players were there together, so a latecomer counts for less, and a replacement is not
    tied to the player they replaced. The work is in proportion to the ties.
    """
    order = np.lexsort((start, run))
    player, start, end = player[order].astype(np.int32), start[order], end[order]
    _, firsts, session = np.unique(run[order], return_index=True, return_inverse=True)
    opened, closed = start[firsts], np.maximum.reduceat(end, firsts).astype(np.int64)

    # With the sessions laid end to end, a stay meets the later ones that start before it ends.
    shift = (np.cumsum(closed - opened) - closed)[session]
    stay = np.arange(len(order))
    met = np.maximum(np.searchsorted(start + shift, end + shift) - stay - 1, 0)
    one = np.repeat(stay, met)
    other = np.arange(len(one)) + np.repeat(stay + 1 - (np.cumsum(met) - met), met)

    together = np.minimum(end[one], end[other]).astype(np.int64) - start[other]
    ties = Ties(player[one], player[other], together * UNIT // MINUTE)
    real = (ties.source != ties.target) & (ties.weight > 0)
    return closed[session[one[real]]] - 1, ties[real]
