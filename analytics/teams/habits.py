"""When a team usually meets, and whether it is fading. All times are UTC."""

from collections.abc import Sequence

import numpy as np

from ...model.time import DAY, HOUR, MINUTE, Period
from ..compiled import Int64s

_WEEKDAYS = np.array(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])
_FIRST_WEEKDAY = 3
"""1970 began on a Thursday."""

_ENOUGH_DAYS = 3
"""A fall in turnout counts only if the team was due to meet on this many days."""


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


def is_fading(starts: Int64s, turnout: Int64s, end: int, outages: Sequence[Period]) -> bool:
    """Whether it has been idle for twice its longest break, or its turnout has halved.

    `turnout` is how many of the core came to each session. That of the last third of the time since
    its first is compared with the rest. Time does not pass in an outage.
    """
    times = np.append(starts, end)
    lost = sum(np.clip(times - gap.start, 0, gap.seconds) for gap in outages)
    times = times - lost
    *breaks, idle = np.diff(times)
    if idle > 2 * max([*breaks, DAY]):
        return True
    earlier = times[:-1] < times[0] + (times[-1] - times[0]) * 2 / 3
    due = len(np.unique(play_days(starts)[earlier])) / 2
    return bool(due >= _ENOUGH_DAYS and turnout[~earlier].sum() < turnout[earlier].sum() / 2 / 2)
