"""When a team usually meets, and whether it is fading. All times are UTC."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import hypergeom

from ...model.time import DAY, HOUR, MINUTE, Period
from ..compiled import Int64s

_WEEKDAYS = np.array(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])
_FIRST_WEEKDAY = 3
"""1970 began on a Thursday."""

_FALSE_ALARM = 0.015
"""The level of each test of a fall in a team's meetings."""


def usual_start(starts: Int64s) -> int:
    """The median second of the day, on a clock that is cut opposite the mean."""
    mean = np.angle(np.exp(2j * np.pi * (starts % DAY) / DAY).sum()) / (2 * np.pi) * DAY
    cut = round(mean) - DAY // 2
    return int(np.median((starts - cut) % DAY) + cut) % DAY


def play_days(starts: Int64s) -> Int64s:
    """Each session's day, counted around the usual start, so that one evening is one day."""
    return (starts - usual_start(starts) + DAY // 2) // DAY


def usual_days(starts: Int64s) -> list[str]:
    """The weekdays on which it met at least half as often as on its commonest."""
    counts = np.bincount((np.unique(play_days(starts)) + _FIRST_WEEKDAY) % 7, minlength=7)
    return [str(name) for name in _WEEKDAYS[2 * counts >= counts.max()]]


def usual_hours(starts: Int64s, ends: Int64s) -> str:
    """From the median start of a day's first session, for the median time until its last ends."""
    _, first = np.unique(play_days(starts), return_index=True)
    start = usual_start(starts[first])
    end = start + int(np.median(np.maximum.reduceat(ends, first) - starts[first]))
    return "-".join(f"{at % DAY // HOUR:02}:{at % HOUR // MINUTE:02}" for at in (start, end))


def is_fading(starts: Int64s, end: int, outages: Sequence[Period]) -> bool:
    """Whether it meets at most half as often as it did, by more than chance.

    Time since its first meeting is cut into steps of its usual break, and does not pass in an
    outage. Fisher's exact test compares the last third of them, and those since its last meeting,
    with the rest.
    """
    times = np.append(starts[np.unique(play_days(starts), return_index=True)[1]], end)
    times = times - sum(np.clip(times - gap.start, 0, gap.seconds) for gap in outages)
    if len(times) < 3:
        return False
    elapsed = (times - times[0]) / max(np.median(np.diff(times[:-1])), DAY)
    met = np.unique(elapsed[1:-1].round().clip(min=1))
    steps = max(int(elapsed[-1]), int(met[-1]))
    for late in (steps // 3, steps - int(met[-1])):
        seen = int((met > steps - late).sum())
        if late and 2 * seen * (steps - late) <= (len(met) - seen) * late:
            tail = hypergeom.logpmf(np.arange(seen + 1), steps, len(met), late)
            if np.exp(tail).sum() < _FALSE_ALARM:
                return True
    return False
