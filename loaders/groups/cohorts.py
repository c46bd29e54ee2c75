"""Groups: which of the visits to a zone were one team's run.

A zone holds many groups at once. Team-mates leave together (Pang and Chen, 2010) and arrive
together, so visits with the same first and last sweep form a cohort, unless the weeks before tell
them apart. Cohorts are then merged by average linkage, the surest merges first, as long as the
zone's size limit holds in every sweep. Guilds play no part, and neither do players' ids.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from ...model import limits
from ..arrays import Floats, Ints, Mask, changes
from .familiarity import familiarity
from .linkage import Cohorts, link
from .sweeps import HALF_DAY
from .visits import Visits

_SAME_SWEEP = 0.6
"""The similarity that two visits gain by starting, or ending, in the same sweep."""

_AT_OUTAGE = 0.2
"""The same at an outage, where all seem to come or go at once, which is weak evidence."""

_MATE_BONUS = 0.4
"""The similarity that two visits gain if their players are mates, and in proportion if less."""

_MATES = (0.15, 0.3, 0.45, 0.6, 0.75)
"""The familiarity that makes mates. The higher ones are tried on mates who fill several groups."""

_LEAST_CERTAINTY = 0.05
"""A crowd of more groups than this allows ties nobody, since its pairs would cost too much."""


def find_groups(visits: Visits, size: Ints, history: pd.DataFrame) -> tuple[Ints, Floats]:
    """Number each visit's group, and give the chance that two of its players were really together.

    `size` is the limit of each visit's zone. A crowd above it that nothing divides stays whole.
    """
    start, end = visits.sweeps.start[visits.first], visits.sweeps.end[visits.last]
    block = _blocks(visits.zone, start, end)
    times = np.asarray(pd.Series(block).groupby([block, visits.first, visits.last]).ngroup())
    familiar = familiarity(history, visits.player, start, end, block)

    crowded = _counts(times) > size
    cohort = _cohorts(times, familiar, size, crowded)
    players = _counts(cohort)
    bonds = np.bincount(cohort[familiar.row], familiar.data, cohort.max() + 1)[cohort]
    length = visits.last - visits.first + 1
    order = np.lexsort((cohort, -bonds, times, -players * length, block))
    opens = changes(cohort[order])
    sample, cohort = order[opens], (np.cumsum(opens) - 1)[np.argsort(order)]
    bonus = np.rint(1024 * _MATE_BONUS * np.minimum(familiar.data / _MATES[0], 1)) / 1024
    mates = csr_array((bonus, (cohort[familiar.row], cohort[familiar.col])), shape=familiar.shape)
    cohorts = Cohorts(
        block[sample],
        visits.first[sample],
        visits.last[sample],
        np.where(visits.arrival_seen[sample], _SAME_SWEEP, _AT_OUTAGE),
        np.where(visits.departure_seen[sample], _SAME_SWEEP, _AT_OUTAGE),
        players[sample],
        size[sample],
        crowded[sample],
        mates.indptr.astype(np.int64),
        mates.indices.astype(np.int64),
        mates.data,
    )
    certainty = np.where(players > size, (size - 1) / (players - 1).clip(min=1), np.nan)
    apart = (certainty < _LEAST_CERTAINTY) | (players > limits.GROUP_SIZE)
    return np.where(apart, -1 - np.arange(len(block)), link(cohorts)[cohort]), certainty


def _cohorts(times: Ints, familiar: coo_array, size: Ints, crowded: Mask) -> Ints:
    """Visits with the same `times` as cohorts: each circle of mates, and then all the rest."""
    one, other = familiar.coords
    bar = np.full(len(times), _MATES[0])
    for higher in (*_MATES[1:], 1):
        mates = (times[one] == times[other]) & (familiar.data >= bar[one])
        graph = coo_array((familiar.data[mates], (one[mates], other[mates])), shape=familiar.shape)
        circle = connected_components(graph, directed=False)[1].astype(np.int64)
        if not (several := 2 * _counts(circle) >= 3 * size).any():
            break
        bar[several] = higher
    # One whose mates have other times may belong with them.
    has_mate = np.bincount(one, familiar.data >= _MATES[0], len(times)) > 0
    return np.where((_counts(circle) > 1) | (has_mate & ~crowded), circle, len(times) + times)


def _counts(labels: Ints) -> Ints:
    """How many entries have each one's label."""
    return np.bincount(labels)[labels]


def _blocks(zone: Ints, start: Ints, end: Ints) -> Ints:
    """Divide visits into blocks that are grouped apart, so that no choice has distant effects.

    Each zone's time is cut once every half-day, when the fewest visits are under way: nearly always
    none. A block holds the visits that end between two cuts.
    """
    # Lay the zones end to end on one axis.
    origin = start.min() // HALF_DAY * HALF_DAY
    shift = zone * ((end.max() - origin) // HALF_DAY + 2) * HALF_DAY - origin
    start, end = start + shift, end + shift

    half_day = end // HALF_DAY * HALF_DAY
    moments = np.unique(np.concatenate([end, half_day, half_day + HALF_DAY]))
    begun = np.searchsorted(np.sort(start), moments)
    ended = np.searchsorted(np.sort(end), moments, side="right")
    quietest_first = moments[np.lexsort((begun - ended, moments // HALF_DAY))]
    cuts = quietest_first[changes(quietest_first // HALF_DAY)]
    block: Ints = np.searchsorted(cuts, end)
    return block
