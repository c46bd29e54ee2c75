"""Sweeps: the rounds in which a trace notes everyone who is online.

A sweep is not an instant, and sweeps keep to no clock, so both are found from the data. Every rule
here looks only a few hours around, which lets a trace be processed in pieces.
"""

from dataclasses import dataclass

import numpy as np

from ...model.time import HOUR, MINUTE
from ..arrays import Ints, Mask

HALF_DAY = 12 * HOUR

USUAL_INTERVAL = 10 * MINUTE
"""Assumed where the data cannot tell, as with a single sweep."""

LONGEST_INTERVAL = 75 * MINUTE
"""Hourly sweeps that run late. A longer silence is an outage."""

LATE = 1.5
"""Intervals after which the next sweep counts as missed."""

_MARGIN = 3 * HOUR
"""How far beyond a half-day its interval is measured, in case it holds only one sweep."""


@dataclass(frozen=True, slots=True)
class Sweeps:
    """Sweeps in order of time. Each stands for the time up to the next, or for one interval."""

    start: Ints
    end: Ints
    interval: Ints

    @property
    def follows_outage(self) -> Mask:
        return np.append(True, self.start[1:] > self.end[:-1])

    @property
    def precedes_outage(self) -> Mask:
        return np.roll(self.follows_outage, -1)


def find_sweeps(times: Ints, player: Ints, moment: Ints) -> tuple[Sweeps, Ints]:
    """The sweeps, and the sweep of each of the distinct, sorted `times`.

    `player` and `moment` (an index into `times`) list the sightings by player and then time.
    """
    interval = _intervals(times, player, moment)
    opens = _longest_pauses(times, interval)
    opens |= _clock_ticks(times, interval, opens)
    start, interval = times[opens], interval[opens]
    wait = np.diff(start, append=start[-1] + interval[-1])
    end = start + np.where(wait <= LATE * interval, wait, interval)
    return Sweeps(start, end, interval), np.cumsum(opens) - 1


def _intervals(times: Ints, player: Ints, moment: Ints) -> Ints:
    """The interval at each time: how long its half-day usually takes to see a player again."""
    wait = np.diff(times[moment])
    again = (player[1:] == player[:-1]) & (wait > 0) & (wait <= LONGEST_INTERVAL)
    packed = np.sort(moment[1:][again] * (LONGEST_INTERVAL + 1) + wait[again])
    seen_again, wait = np.divmod(packed, LONGEST_INTERVAL + 1)
    sightings_before = np.append(0, np.cumsum(np.bincount(moment)))

    half_days, counts = np.unique(times // HALF_DAY * HALF_DAY, return_counts=True)
    found = []
    for half_day in half_days:
        first, last = np.searchsorted(times, [half_day - _MARGIN, half_day + HALF_DAY + _MARGIN])
        waits = wait[slice(*np.searchsorted(seen_again, [first, last]))]
        # With so few seen again, those are repeats within a sweep, and only pauses can tell.
        if len(waits) * 10 < sightings_before[last] - sightings_before[first]:
            pauses = np.diff(times[first:last])
            waits = pauses[(pauses >= MINUTE) & (pauses <= LONGEST_INTERVAL)]
        found.append(_median_wait(waits))
    return np.repeat(found, counts)


def _median_wait(waits: Ints) -> int:
    """The median wait, leaving out the very short ones of players seen twice in a sweep."""
    if not len(waits):
        return USUAL_INTERVAL
    waits = np.sort(waits)
    waits = waits[waits * 4 > waits[(len(waits) - 1) * 3 // 4]]
    return int(waits[(len(waits) - 1) // 2])


def _longest_pauses(times: Ints, interval: Ints) -> Mask:
    """Which times open a sweep: those after a clear pause, with no longer one nearby."""
    pause = np.minimum(np.diff(times, prepend=times[0] - LONGEST_INTERVAL), LONGEST_INTERVAL)
    clear = np.flatnonzero(pause * 10 >= interval)
    at, length, radius = times[clear], pause[clear], interval[clear] * 0.6
    longest = np.ones(len(clear), bool)
    for step in range(1, 7):  # No more clear pauses fit in the radius.
        apart = at[step:] - at[:-step]
        longest[step:] &= (apart > radius[step:]) | (length[step:] > length[:-step])
        longest[:-step] &= (apart > radius[:-step]) | (length[:-step] >= length[step:])
    opens = pause * 2 > interval
    opens[clear[longest]] = True
    return opens


def _clock_ticks(times: Ints, interval: Ints, opens: Mask) -> Mask:
    """Where rows come without pause, as when each player has a heartbeat, the clock cuts sweeps."""
    stretch = np.cumsum(opens) - 1
    length = times[np.roll(opens, -1)] - times[opens]
    ticks = np.diff(times // interval, prepend=0) != 0
    return np.where(length[stretch] >= interval, ticks, False)
