"""Which clusters of line-ups are standing teams."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import rel_entr

from ..chance.significance import discoveries
from ..compiled import Flags, Floats, Int32s, Int64s
from ..scores import log_choose
from .clusters import Counts, tally

_PRIOR_RATE, _PRIOR_MEETINGS = 0.05, 5
"""Players who seldom play elsewhere are taken to meet by chance one time in twenty."""

_REGULAR = 0.75
"""The attendance that a core needs if it fills no more than half of the places."""


def beyond_chance(
    line_ups: Counts, cluster: Int32s, core: Counts, days: Int64s, candidates: Flags
) -> Flags:
    """The candidates whose cores meet more often than their other play explains.

    Groups drawn at random from one guild repeat too. So a core's attendance is compared with how
    often its members are together elsewhere, or meet anyone again in line-ups of no team, less the
    cost of having picked these players and days. A cluster that fails counts against the others.
    """
    attended, count = tally(line_ups, cluster), np.bincount(cluster[cluster >= 0])
    mates = np.maximum(core.sum(axis=1) - 1, 1)
    turnout = np.maximum((core * attended).sum(axis=1), 1) / count
    attendance, places = turnout / (mates + 1), attended.sum(axis=1) / count
    standing = candidates & (core.sum(axis=1) > 1)
    tests = int(standing.sum())
    standing &= (2 * turnout > places) | (attendance >= _REGULAR)

    present = csr_array(core @ line_ups.T)
    cells = present.tocoo()
    outside = cells.data * (cluster[cells.col] != cells.row)
    together = _rate(
        np.bincount(cells.row, outside * (outside - 1), len(count)),
        np.bincount(cells.row, outside, len(count)) * mates,
    )
    while True:
        casual = ~np.append(standing, False)[cluster]
        again, occasions = _repeats(line_ups[casual])
        chance = np.maximum(together, _rate(core @ again, core @ occasions)).clip(max=attendance)
        surprise = rel_entr(attendance, chance) + rel_entr(1 - attendance, 1 - chance)
        picking = log_choose(np.maximum((places - 1) / chance, mates), mates)
        picking += log_choose(days + present @ casual.astype(np.int64) / (mates + 1), days)
        p_values = np.exp(np.minimum(picking - mates * days * surprise, 0))
        passed = standing.copy()
        passed[standing] = discoveries(p_values[standing], tests)
        if np.array_equal(passed, standing):
            return standing
        standing = passed


def _repeats(line_ups: Counts) -> tuple[Floats, Floats]:
    """For each player, how often a mate of one line-up is in another, and how often they could be.

    Both are divided by the player's line-ups, so that they grow as a count of meetings does.
    """
    met = csr_array(line_ups.T @ line_ups)
    own = met.diagonal()
    mates = met.sum(axis=1) - own
    again = (met * met).sum(axis=1) - own * own - mates
    return again / own.clip(min=1), mates * (own - 1) / own.clip(min=1)


def _rate(met: Any, occasions: Any) -> Floats:
    return np.asarray((met + _PRIOR_RATE * _PRIOR_MEETINGS) / (occasions + _PRIOR_MEETINGS))
