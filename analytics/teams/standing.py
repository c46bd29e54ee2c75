"""Which clusters of sessions are standing teams, and who is in their cores."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import rel_entr

from ..compiled import Flags, Int32s, Int64s
from ..scores import log_choose
from .clusters import Counts

_EVIDENCE = 5.0
"""The log of how much likelier a team must be than chance: about 150 times."""


def cores(attended: Counts, sessions: Int64s) -> Counts:
    """For each cluster, a one for those who were at half of its sessions, and at two or more."""
    needed = np.repeat(np.maximum(sessions / 2, 2), np.diff(attended.indptr))
    core = attended.copy()
    core.data = (core.data >= needed).astype(np.int64)
    core.eliminate_zeros()
    return core


def beyond_chance(
    sessions: Counts, cluster: Int32s, attended: Counts, days: Int64s, candidates: Flags
) -> Flags:
    """The candidates whose cores meet more often than their other play explains.

    Groups drawn at random from one guild repeat too. So a core's attendance is compared with how
    often its members are together in sessions of no team, less the cost of having picked these
    players and days. The sessions of a cluster that fails then count against the others.
    """
    count = np.bincount(cluster[cluster >= 0])
    core = cores(attended, count)
    standing = candidates & (core.sum(axis=1) > 1)
    mates = np.maximum(core.sum(axis=1) - 1, 1)
    attendance = np.maximum((core * attended).sum(axis=1), 1) / ((mates + 1) * count)
    others = attended.sum(axis=1) / count - 1
    present = csr_array(core @ sessions.T)
    pairs = present * present - present
    while True:
        casual = (~np.append(standing, False)[cluster]).astype(np.int64)
        elsewhere = present @ casual
        # The constants make it one in ten for a core that seldom plays elsewhere.
        chance = np.minimum(
            (np.asarray(pairs @ casual) + 0.5) / (mates * elsewhere + 5), attendance
        )
        surprise = rel_entr(attendance, chance) + rel_entr(1 - attendance, 1 - chance)
        picking = log_choose(np.maximum(others / chance, mates), mates)
        picking += log_choose(days + elsewhere / (mates + 1), days)
        passed = standing & ((mates * days * surprise - picking > _EVIDENCE) | (elsewhere == 0))
        if np.array_equal(passed, standing):
            return standing
        standing = passed
