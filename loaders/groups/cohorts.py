"""Groups: which of the visits to a zone were one team's run.

A zone holds many groups at once. Team-mates leave together (Pang and Chen, 2010) and arrive
together, so visits with the same first and last sweep form a cohort. Cohorts are then merged by
average linkage, the surest merges first, as long as the zone's size limit holds in every sweep.
Guilds play no part.
"""

import numpy as np
from numpy.typing import NDArray

from .linkage import Cohorts, link
from .sweeps import HALF_DAY, Ints, Sweeps
from .visits import Visits, changes, ranks

_SEEN = 0.6
"""The similarity that two visits gain by starting, or ending, in the same sweep."""

_UNSEEN = 0.2
"""The same at an outage, where all seem to come or go at once, which is weak evidence."""


def find_groups(visits: Visits, sweeps: Sweeps, size: Ints, tie_break: NDArray[np.uint64]) -> Ints:
    """Number each visit's group.

    `size` is the limit of each visit's zone. `tie_break` orders the visits of a cohort that is too
    large for one group, and so decides how it is divided.
    """
    block = _blocks(visits.zone, sweeps.start[visits.first], sweeps.end[visits.last])
    order = np.lexsort((tie_break, visits.last, visits.first, block))
    alike = changes(block[order], visits.first[order], visits.last[order])
    opens = ranks(alike) % size[order] == 0
    cohort = np.empty_like(order)
    cohort[order] = np.cumsum(opens) - 1

    sample, players = order[opens], np.bincount(cohort)
    turn = np.lexsort((-players * (visits.last - visits.first + 1)[sample], block[sample]))
    sample = sample[turn]
    cohorts = Cohorts(
        block[sample],
        visits.first[sample],
        visits.last[sample],
        np.where(visits.arrival_seen[sample], _SEEN, _UNSEEN),
        np.where(visits.departure_seen[sample], _SEEN, _UNSEEN),
        players[turn],
        size[sample],
    )
    return link(cohorts)[np.argsort(turn)[cohort]]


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
