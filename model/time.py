"""Moments, durations and periods. Inside guildgraph they are whole seconds from 1970 UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from .errors import UsageError

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY

UNDATED = 0
"""The time given to facts that came without one. They hold for all time."""

FOREVER = 253_402_214_400
"""The last day of the year 9999: later than any data."""

Moment = str | date
"""What callers may pass for a time: ISO 8601 text, a date or a datetime. UTC unless it says not."""

Duration = str | timedelta
"""What callers may pass for a length of time: text such as `90m` or `7d`, or a timedelta."""

_UNITS = {"w": WEEK, "d": DAY, "h": HOUR, "m": MINUTE, "s": 1}


@dataclass(frozen=True, slots=True)
class Period:
    """A stretch of time that includes its start and excludes its end."""

    start: int = UNDATED
    end: int = FOREVER

    @classmethod
    def parse(cls, start: Moment | None, end: Moment | None) -> "Period":
        """Read `--from` and `--to`. A missing one leaves that side open."""
        period = cls(
            UNDATED if start is None else parse_moment(start, "--from"),
            FOREVER if end is None else parse_moment(end, "--to"),
        )
        if period.seconds <= 0:
            raise UsageError(f"--from must be before --to, but the period is {period}.")
        return period

    @property
    def seconds(self) -> int:
        return self.end - self.start

    def clip(self, other: "Period") -> "Period":
        """The part that also lies in `other`. Its length is zero if there is none."""
        start = max(self.start, other.start)
        return Period(start, max(start, min(self.end, other.end)))

    def __str__(self) -> str:
        start = "the beginning" if self.start == UNDATED else iso(self.start)
        end = "the end" if self.end == FOREVER else iso(self.end)
        return f"{start} to {end}"


def parse_moment(value: Moment, flag: str) -> int:
    try:
        moment = datetime.fromisoformat(value if isinstance(value, str) else value.isoformat())
    except ValueError:
        raise UsageError(
            f"{flag} must be an ISO 8601 time such as 2008-04-12T20:00, not {value!r}."
        ) from None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def parse_duration(value: Duration, flag: str) -> int:
    if isinstance(value, timedelta):
        seconds = int(value.total_seconds())
    else:
        match = re.fullmatch(r"(\d{1,12}) ?([wdhms])", value.strip().lower())
        seconds = int(match[1]) * _UNITS[match[2]] if match else 0
    if not 0 < seconds <= 1000 * 365 * DAY:
        raise UsageError(f"{flag} must be a length such as 30m, 12h, 7d or 2w, not {value!r}.")
    return seconds


def to_datetime(seconds: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(seconds))


def iso(seconds: int) -> str:
    return to_datetime(seconds).isoformat().replace("+00:00", "Z")


def spell_duration(seconds: int) -> str:
    """The inverse of `parse_duration`, in the largest unit up to days that fits exactly."""
    unit = next(unit for unit in "dhms" if seconds % _UNITS[unit] == 0)
    return f"{seconds // _UNITS[unit]}{unit}"
