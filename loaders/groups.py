"""Groups: which of the visits to a zone were one team's run.

A zone holds many groups at once. Team-mates leave together (Pang and Chen, 2010) and arrive
together, so visits with the same first and last sweep form a cohort. The weightiest cohorts found
groups, and each lighter one joins the group whose times fit it best and that has room, or else
founds its own. Guilds play no part.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..model import limits
from .sweeps import HALF_DAY, Ints, Sweeps
from .visits import Visits, changes, ranks

TOLERANCE = 5.0
"""The greatest misfit at which a cohort still joins a group."""


def find_groups(visits: Visits, sweeps: Sweeps, size: Ints, lot: NDArray[np.uint64]) -> Ints:
    """Number each visit's group. `size` is its zone's limit, and `lot` settles what nothing else
    does: how to divide a cohort that is too large for one group."""
    start, end = sweeps.start[visits.first], sweeps.end[visits.last]
    block = _blocks(visits.zone, start, end)
    order = np.lexsort((lot, visits.last, visits.first, block))
    alike = changes(block[order], visits.first[order], visits.last[order])
    opens = ranks(alike) % size[order] == 0
    cohort = np.cumsum(opens) - 1
    count = np.bincount(cohort)

    leader = order[opens]
    turn = np.lexsort((-count * (end - start)[leader], block[leader]))
    leader = leader[turn]
    group_of_cohort = np.empty_like(turn)
    group_of_cohort[turn] = _gather(
        block[leader],
        visits.first[leader],
        visits.last[leader],
        visits.arrival_seen[leader],
        visits.departure_seen[leader],
        count[turn],
        size[leader],
        limits.GROUP_SIZE,
        TOLERANCE,
    )
    group = np.empty_like(order)
    group[order] = group_of_cohort[cohort]
    return group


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


@njit(cache=True, nogil=True)
def _gather(
    block: Ints,
    first: Ints,
    last: Ints,
    arrival_seen: NDArray[np.bool_],
    departure_seen: NDArray[np.bool_],
    count: Ints,
    size: Ints,
    most_members: int,
    tolerance: float,
) -> Ints:
    """Give each cohort in turn a group, named by the cohort that founded it."""
    group = np.arange(len(block))
    members = count.copy()
    next_cohort = np.full(len(block), -1)
    # For each sweep, a linked list of the groups whose founders were there, newest first.
    newest = np.full(last.max() + 1, -1)
    listed = np.empty((last - first + 1).sum(), np.int64)
    older = np.empty_like(listed)
    entries = 0
    for cohort in range(len(block)):
        best, least = cohort, tolerance
        entry = newest[(first[cohort] + last[cohort]) // 2]
        while entry >= 0 and block[listed[entry]] == block[cohort]:
            founder, entry = listed[entry], older[entry]
            arrival = np.log1p(abs(first[cohort] - first[founder]))
            departure = np.log1p(abs(last[cohort] - last[founder]))
            if not (arrival_seen[cohort] and arrival_seen[founder]):
                arrival = max(arrival, departure)
            if not (departure_seen[cohort] and departure_seen[founder]):
                departure = max(arrival, departure)
            misfit = (arrival + departure) * np.sqrt(count[cohort])
            if misfit >= least or members[founder] + count[cohort] > most_members:
                continue
            present = np.zeros(last[cohort] - first[cohort] + 1, np.int64)
            other = founder
            while other >= 0:
                for sweep in range(
                    max(first[other], first[cohort]), min(last[other], last[cohort]) + 1
                ):
                    present[sweep - first[cohort]] += count[other]
                other = next_cohort[other]
            if present.max() + count[cohort] <= size[cohort]:
                best, least = founder, misfit
        group[cohort] = best
        if best == cohort:
            for sweep in range(first[cohort], last[cohort] + 1):
                listed[entries], older[entries], newest[sweep] = cohort, newest[sweep], entries
                entries += 1
        else:
            members[best] += count[cohort]
            next_cohort[cohort], next_cohort[best] = next_cohort[best], cohort
    return group
