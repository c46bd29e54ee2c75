"""Numbers, times and lists as they read in a sentence."""

import math
from collections.abc import Iterable

from .time import DAY, HOUR, MINUTE, Period, to_datetime

UNKNOWN = "\N{EN DASH}"


def number(value: float, decimals: int = 0) -> str:
    return UNKNOWN if math.isnan(value) else f"{value:z,.{decimals}f}"


def percent(share: float) -> str:
    return UNKNOWN if math.isnan(share) else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    """`1 community`, `1,200 communities`."""
    plural = noun[:-1] + "ies" if noun.endswith("ty") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def moment(seconds: int, pattern: str = "%b %Y") -> str:
    time = to_datetime(seconds)
    return f"{time.day} {time:{pattern}}"


def span(period: Period) -> str:
    """The days that a period touches."""
    first, last = moment(period.start), moment(period.end - 1)
    return first if first == last else f"{first} to {last}"


def duration(seconds: int) -> str:
    for unit, name in ((DAY, "day"), (HOUR, "hour")):
        if seconds >= 2 * unit:
            return counted(round(seconds / unit), name)
    return counted(round(seconds / MINUTE), "minute")
