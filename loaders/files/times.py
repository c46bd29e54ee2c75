"""Times as people write them, to UTC seconds. What could mean two moments is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import lru_cache, partial
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError, UsageError
from ...model.time import HOUR, MINUTE
from ..arrays import Floats, Ints, Mask

# Times outside these years are placeholders or typing errors. The span is also narrow enough that
# a Unix time's size tells its unit.
EARLIEST = datetime(1980, 1, 1, tzinfo=UTC).timestamp()
LATEST = datetime(2100, 1, 1, tzinfo=UTC).timestamp()

YEAR_LAST = r"^(?:[A-Za-z]+,? )?(?P<a>\d\d?)[-/.] ?(?P<b>\d\d?)[-/.] ?\d\d(?:\d\d)?(?:\D|$)"
_MOMENT = re.compile(
    r"(?P<date>\d{8}|.+?)(?:(?:T|,? +(?:at )?|_|(?<=^\d{8}))"
    r"(?P<h>(?:(?<=\d{8})|(?<=\dT))\d\d|\d\d?(?=:)|(?<=\d{4}-\d\d-\d\d[T ])\d\d$)"
    r"(?::?(?P<m>\d\d)(?::?(?P<s>\d\d)(?:[.,]\d+)?)?)?"
    r"\s*(?P<half>[AP]M)?\s*(?P<utc>Z|UTC|GMT)?\s*(?P<offset>[-+]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE,
)
_SPACED_OFFSET = r" (UTC|Z|[-+]\d\d:?\d\d)$"
_WEEKDAY_OR_ENDING = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(st|nd|rd|th)\b"
_CLEAR_DATES = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y"]


def parse_timezone(name: str) -> tzinfo:
    if name.upper() in ("UTC", "Z"):
        return UTC
    with suppress(ValueError):
        return datetime.strptime(name.removeprefix("UTC"), "%z").tzinfo or UTC
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UsageError(
            f"--timezone must be a name such as Europe/Berlin or an offset such as +08:00, "
            f"not {name!r}."
        ) from None


def looks_like_time(text: str) -> bool:
    values = pa.array([text.strip()])
    return bool(re.match(YEAR_LAST, text.strip())) or not TimeParser().read(values)[1]


def find_order(source: str, columns: Iterable[pa.Array]) -> str:
    """Whether dates such as 03/04/2008 put the day first. Some other date must prove it."""
    swappable = None
    for values in columns:
        dates = values.filter(pc.match_substring_regex(values, YEAR_LAST))
        a, b = (x.cast(pa.int64()).to_numpy() for x in pc.extract_regex(dates, YEAR_LAST).flatten())
        day_first, month_first = np.sum((a > 12) & (b <= 12)), np.sum((b > 12) & (a <= 12))
        if day_first != month_first:
            return "day first" if day_first > month_first else "month first"
        if swappable is None and np.any(a != b):
            swappable = dates[int(np.argmax(a != b))].as_py()
    if swappable:
        raise InputError(
            f"{source}: day and month could be swapped in times such as {swappable[:40]!r}. Say "
            "which comes first with --time-format, as in '%d/%m/%Y %H:%M' or '%m/%d/%y %H:%M:%S'."
        )
    return "day first"


@dataclass(frozen=True)
class TimeParser:
    zone: tzinfo = UTC
    pattern: str | None = None

    @classmethod
    def of(cls, timezone: str, pattern: str | None) -> "TimeParser":
        with suppress(ValueError, re.error):
            if pattern in (None, "%s"):
                return cls(parse_timezone(timezone))
            if "%" in str(pattern):
                pd.to_datetime(["?"], format=pattern, errors="coerce")
                return cls(parse_timezone(timezone), pattern)
        raise UsageError(
            f"--time-format must be a strptime pattern such as '%d/%m/%Y %H:%M', not {pattern!r}."
        )

    def read(self, values: pa.Array, order: str = "") -> tuple[Ints, dict[str, Mask]]:
        """Each value in seconds, and which values cannot be used, by reason."""
        seconds, local = self._parse(values, "" if self.pattern else order)
        unlike = self.pattern and f"does not match --time-format {self.pattern!r}"
        problems = {
            unlike or "is not a time, or needs --time-format": np.isnan(seconds),
            "is not between 1980 and 2100": (seconds < EARLIEST) | (seconds >= LATEST),
        }
        usable = (seconds >= EARLIEST) & (seconds < LATEST)
        whole = np.where(usable, seconds, EARLIEST).astype(np.int64)
        if self.zone is not UTC and (local := local & usable).any():
            wall = pd.DatetimeIndex(whole[local].astype("datetime64[s]"))
            moments = wall.tz_localize(self.zone, ambiguous="NaT", nonexistent="NaT")
            unclear = np.zeros(len(values), bool)
            unclear[local] = moments.isna()
            whole[local] = moments.to_numpy("datetime64[s]").astype(np.int64)
            problems[
                f"happens twice or never in {self.zone}, as the clocks change then; write times "
                "with their offset, or give --timezone a fixed one such as +01:00"
            ] = unclear
        return whole, {reason: mask for reason, mask in problems.items() if mask.any()}

    def _parse(self, values: pa.Array, order: str) -> tuple[Floats, Mask]:
        """Seconds or NaN, and whether they are on the local clock rather than UTC."""
        seconds, local = np.full(len(values), np.nan), np.ones(len(values), bool)
        if self.pattern:
            moments = pd.to_datetime(
                values.to_pylist(), format=self.pattern, errors="coerce", utc=True
            )
            seconds[:] = (moments.as_unit("s") - pd.Timestamp(0, tz=UTC)).total_seconds()
            local[:] = "%z" not in self.pattern.lower()
            if self.pattern.startswith("%Y-%d"):  # Values that fail it would pass for ISO 8601.
                return seconds, local
        for parse in (_parse_unix, partial(_parse_texts, order=order)):
            if len(todo := np.flatnonzero(np.isnan(seconds))):
                seconds[todo], local[todo] = parse(values.take(todo))
        return seconds, local


def _parse_texts(values: pa.Array, order: str) -> tuple[Floats, Mask | bool]:
    """`_parse_text` of each value. Arrow gives the same much faster if all are ISO 8601."""
    if re.search(_SPACED_OFFSET, values[0].as_py()):  # As BigQuery and Snowflake write it.
        values = pc.replace_substring(values, " UTC", "Z")
        values = pc.replace_substring_regex(values, _SPACED_OFFSET, r"\1")
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            values[:1].cast(kind := pa.timestamp("ns", zone))  # Failing on all is slow.
            return values.cast(kind).cast(pa.int64()).to_numpy() // 10**9, zone is None
    parsed = np.array([_parse_text(text, order) for text in values.to_pylist()])
    return parsed[:, 0], parsed[:, 1].astype(bool)


def _parse_unix(values: pa.Array) -> tuple[Floats, bool]:
    if pc.ascii_is_decimal(values).false_count:
        # Java writes 1.7044848E9 in full. A spreadsheet's 1.70448E+09 has lost digits.
        numeric = r"^\d{9,19}(\.\d+)?$|^\d\.(\d{9,}[eE]\+|\d+E)\d\d?$"
        values = pc.if_else(pc.match_substring_regex(values, numeric), values, "nan")
    numbers, seconds = values.cast(pa.float64()).to_numpy(), np.full(len(values), np.nan)
    for unit in (1, 1e3, 1e6, 1e9):
        fits = (numbers >= EARLIEST * unit) & (numbers < LATEST * unit)
        seconds[fits] = numbers[fits] // unit
    return seconds, False


def _parse_text(text: str, order: str) -> tuple[float, bool]:
    parts = _MOMENT.fullmatch(text) if len(text) < 80 else None
    if parts is None:
        return np.nan, False
    date, h, m, s, half, utc, offset = parts.groups()
    hour, minute, second = int(h or 0), int(m or 0), int(s or 0)
    if hour > (12 if half else 23) or minute > 59 or second > 60:
        return np.nan, False
    if half:
        hour = hour % 12 + 12 * (half.upper() == "PM")
    seconds = _parse_date(date, order) + hour * HOUR + minute * MINUTE + second
    if offset:
        ahead = int(offset[1:3]) * HOUR + int(offset[3:].lstrip(":") or 0) * MINUTE
        seconds -= ahead if offset[0] == "+" else -ahead
    return seconds, not (utc or offset)


@lru_cache(maxsize=4096)
def _parse_date(date: str, order: str) -> float:
    date = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", re.sub(_WEEKDAY_OR_ENDING, "", date))
    words = " ".join(x[:3] if x.isalpha() else x for x in re.findall(r"[^-/.,\s]+", date))
    lead = "%d %m" if order == "day first" else "%m %d"
    years = "" if not order else "Y" if "-" in date else "Yy"  # 24-04-13 may start with its year.
    for spelling in _CLEAR_DATES + [f"{lead} %{year}" for year in years]:
        with suppress(ValueError):
            return datetime.strptime(words, spelling).replace(tzinfo=UTC).timestamp()
    return np.nan
