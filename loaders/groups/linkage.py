"""Average linkage of cohorts under a limit on the players present at once.

A group has the number of its founder: its largest cohort, in players times sweeps. In each round,
every group joins the most similar larger group, if that one has room and is similar enough. The
threshold falls from round to round, so that places go to the surest candidates first. A group
stays out where two are equally similar, or where one without room is clearly more so.
"""

from typing import NamedTuple

import numpy as np

from ...model import limits
from ...model.jit import helper, kernel
from ..arrays import Floats, Ints, Mask

_THRESHOLDS = (0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
_MATES_THRESHOLDS = (1.1, 0.9)
"""Times alone never reach these."""

_TEAM_THRESHOLD = 0.4
"""The larger both sides are, the nearer the threshold stays to this: a lone player with odd times
is probably a latecomer, but five with the same odd times are a team of their own."""

_OVERLAP = 0.25
"""What it is worth to be there at the same time and no more: enough for a spare place."""

_MOMENTS = 20
"""Times closer than this fraction of a run are about the same, however fine the sweeps are."""

_SECOND_BEST = 0.9
"""A group joins another only for this share of its similarity to one that has no room."""

_END = -1


class Cohorts(NamedTuple):
    """Visits with the same first and last sweep: by block, and within it the largest first."""

    block: Ints
    first: Ints
    last: Ints
    arrival_evidence: Floats
    departure_evidence: Floats
    players: Ints
    size_limit: Ints
    crowded: Mask
    """Whether more visits have these times than fit in a group."""
    mates_from: Ints
    mate: Ints
    familiarity: Floats
    """Sparse rows of what the weeks before add to two cohorts' similarity, over all their pairs."""


class _Hosts(NamedTuple):
    """For each sweep, a linked list of the groups whose founders were there, the newest first."""

    newest: Ints
    group: Ints
    older: Ints


def link(cohorts: Cohorts) -> Ints:
    """Each cohort's group."""
    number = np.arange(len(cohorts.block))
    group, players, following = number.copy(), cohorts.players.copy(), np.full_like(number, _END)
    sweeps, entries = cohorts.last.max() + 1, (cohorts.last - cohorts.first + 1).sum()
    present = np.zeros(sweeps, np.int64)
    for threshold in _MATES_THRESHOLDS * bool(len(cohorts.mate)) + _THRESHOLDS:
        hosts = _Hosts(np.full(sweeps, _END), *np.empty((2, entries), np.int64))
        _merge(cohorts, group, players, following, hosts, present, threshold, limits.GROUP_SIZE)
        group = group[group]
    return group


@kernel
def _merge(
    cohorts: Cohorts,
    group: Ints,
    players: Ints,
    following: Ints,
    hosts: _Hosts,
    present: Ints,
    threshold: float,
    most_players: int,
) -> None:
    """One round. `following` chains each group's cohorts, and `players` counts them by founder."""
    entries = 0
    for guest in range(len(group)):
        if group[guest] != guest:
            continue
        best, drawn, no_room = threshold, False, 0.0
        entry = hosts.newest[(cohorts.first[guest] + cohorts.last[guest]) // 2]
        while entry != _END and cohorts.block[hosts.group[entry]] == cohorts.block[guest]:
            host, entry = hosts.group[entry], hosts.older[entry]
            similarity = _total_similarity(cohorts, following, guest, host)
            similarity /= players[guest] * players[host]
            least = _TEAM_THRESHOLD * (1 - 1 / min(players[guest], players[host]))
            if similarity < max(best, least):
                continue
            if (
                players[guest] + players[host] > most_players
                or _peak(cohorts, following, guest, host, present) > cohorts.size_limit[host]
            ):
                no_room = max(no_room, similarity)
            else:
                drawn = group[guest] != guest and similarity == best
                group[guest], best = host, similarity

        if drawn or best < _SECOND_BEST * no_room:
            group[guest] = guest
        host = group[guest]
        if host == guest:
            for sweep in range(cohorts.first[guest], cohorts.last[guest] + 1):
                hosts.group[entries], hosts.older[entries] = guest, hosts.newest[sweep]
                hosts.newest[sweep] = entries
                entries += 1
        else:
            players[host] += players[guest]
            while following[host] != _END:
                host = following[host]
            following[host] = guest


@helper
def _total_similarity(cohorts: Cohorts, following: Ints, guest: int, host: int) -> float:
    """The similarity of two groups, summed over all pairs of their players."""
    total = 0.0
    while guest != _END:
        other = host
        while other != _END:
            total += _similarity(cohorts, guest, other)
            other = following[other]
        guest = following[guest]
    return total


@helper
def _similarity(cohorts: Cohorts, one: int, other: int) -> float:
    """Over all their pairs. Either a shared arrival or a shared departure is evidence enough."""
    first, last = cohorts.first, cohorts.last
    together = min(last[one], last[other]) - max(first[one], first[other]) + 1
    arrivals, departures = abs(first[one] - first[other]), abs(last[one] - last[other])
    if together <= 0 or (cohorts.crowded[one] and arrivals == departures == 0):
        return 0.0
    span = together + arrivals + departures
    moment = max(1.0, span / _MOMENTS)
    arrival = min(cohorts.arrival_evidence[one], cohorts.arrival_evidence[other])
    departure = min(cohorts.departure_evidence[one], cohorts.departure_evidence[other])
    distance = 1 - arrival / (1 + (arrivals / moment) * (arrivals / moment))
    distance *= 1 - departure / (1 + (departures / moment) * (departures / moment))
    overlap = together / (together + min(arrivals, departures))
    by_times = max((1 - distance) * overlap, _OVERLAP * together / span)
    total = cohorts.players[one] * cohorts.players[other] * by_times
    for at in range(cohorts.mates_from[one], cohorts.mates_from[one + 1]):
        if cohorts.mate[at] == other:
            total += cohorts.familiarity[at] * overlap
    return float(total)


@helper
def _peak(cohorts: Cohorts, following: Ints, guest: int, host: int, present: Ints) -> int:
    """The most players of both groups in any one sweep. `present` is zero before and after."""
    peak = 0
    for sign in (1, -1):
        for cohort in (guest, host):
            while cohort != _END:
                for sweep in range(cohorts.first[cohort], cohorts.last[cohort] + 1):
                    present[sweep] += sign * cohorts.players[cohort]
                    peak = max(peak, present[sweep])
                cohort = following[cohort]
    return peak
