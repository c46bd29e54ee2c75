"""How a load's rows relate to those of earlier loads: what they replace, contradict or double."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..model.frames import TEXT
from ..model.time import DAY, UNDATED, Period, iso
from .arrays import Ints, Mask, hashed, ranks, summed
from .files.times import parse_timezone
from .kinds import Kind

LARGEST_SHIFT = 2 * DAY
"""More than any two time zones differ by."""

_COPY_SHARE = 0.95
_STRAY_GAP = 90 * DAY
_STRAY_SHARE = 0.1


@dataclass(frozen=True)
class Extent:
    """The rows that a load speaks for: those that start within `starts` and end within `ends`.

    A period alone would take in sessions of the next file that start before this one's last ends.
    """

    starts: Period
    ends: Period
    activities: frozenset[str] = frozenset()
    """Of a kind whose rows name their activity."""
    sessions: frozenset[str] = field(default=frozenset(), repr=False)
    """Ids that it restates, whatever times their earlier rows have within its period."""
    days: frozenset[int] | None = field(default=None, repr=False)
    """If given, it speaks for no rows of other days."""

    @classmethod
    def of(cls, kind: Kind, rows: pd.DataFrame) -> "Extent":
        starts, ends = (Period(int(x.min()), int(x.max()) + 1) for x in kind.span(rows))
        named = (
            frozenset(rows[name].dropna().unique() if name in kind.shape else ())
            for name in ("activity", "session")
        )
        return cls(starts, ends, *named)

    @classmethod
    def joined(cls, extents: list["Extent"]) -> "Extent":
        starts, ends = (
            Period(min(x.start for x in periods), max(x.end for x in periods))
            for periods in ([x.starts for x in extents], [x.ends for x in extents])
        )
        activities = frozenset[str]().union(*(x.activities for x in extents))
        return cls(starts, ends, activities, frozenset[str]().union(*(x.sessions for x in extents)))

    @property
    def period(self) -> Period:
        return Period(self.starts.start, self.ends.end)

    def encloses(self, load: Period) -> bool:
        """Whether an earlier load lies within the period, and is no short file before or after."""
        inside = load.clip(self.period) == load
        return inside and load.start < self.starts.end and self.ends.start < load.end

    def widened(self, period: Period) -> "Extent":
        """The same, but for every row that lies within this period."""
        return replace(self, starts=period, ends=period)

    def since(self, start: int) -> "Extent":
        """The same, but only for rows that lie wholly in the time from `start`."""
        starts, ends = (each.clip(Period(start)) for each in (self.starts, self.ends))
        return replace(self, starts=starts, ends=ends, sessions=frozenset())

    def holds(self, kind: Kind, rows: pd.DataFrame) -> Mask:
        first, last = kind.span(rows)
        held = _within(first, self.starts) & _within(last, self.ends)
        if self.sessions:
            overlaps = (first < self.period.end) & (self.period.start <= last)
            held |= overlaps & rows["session"].isin(self.sessions).to_numpy(bool)
        if self.activities:
            held &= rows["activity"].isin(self.activities).to_numpy(bool)
        if self.days is not None:
            held &= np.isin(last // DAY * DAY, list(self.days))
        return held


def _within(times: Ints, period: Period) -> Mask:
    return (period.start <= times) & (times < period.end)


def rezoned(times: Iterable[int], read_in: str, instead: str) -> Ints:
    """What these times would be if their clock readings had been read in another time zone."""
    moments = pd.to_datetime(np.fromiter(times, np.int64), unit="s", utc=True)
    clock = moments.tz_convert(parse_timezone(read_in)).tz_localize(None)
    other = clock.tz_localize(
        parse_timezone(instead), ambiguous=np.ones(len(clock), bool), nonexistent="shift_forward"
    )
    return np.asarray(other.as_unit("s").astype("int64"))


def is_copy(kind: Kind, new: pd.DataFrame, old: pd.DataFrame, read_in: str, instead: str) -> bool:
    """Whether `old` holds the `new` rows as the time zone `instead` would have given them."""
    times = [name for name in ("time", "start", "end") if name in kind.key]
    moved = new.assign(**{name: rezoned(new[name], read_in, instead) for name in times})
    if moved[times].equals(new[times]):
        return False
    key = list(kind.key)
    return bool(_also_in(moved[key], old[key])[0].mean() >= _COPY_SHARE)


def hashed_keys(kind: Kind, rows: pd.DataFrame) -> NDArray[np.uint64]:
    return hashed(rows[list(kind.key)])


def with_added_counts(kind: Kind, old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Interactions after a load with `--add`: two counts add up, unless the rows are the same."""
    more = new[~_also_in(new, old)[0]]
    return summed(pd.concat([old, more]), [*kind.key, "event"], "count")


@dataclass
class Contradictions:
    """New rows that have the key of an earlier row, but other values."""

    kind: Kind
    new: Period
    earlier: list[Period]
    """Those of the earlier loads."""
    may_grow: bool
    """Whether a larger count or a later end is news, and no contradiction."""
    count: int = 0
    example: str = ""

    def __str__(self) -> str:
        return f"{self.count:,} row(s) contradict earlier loads: {self.example}."

    def add_day(self, old: pd.DataFrame, new: pd.DataFrame) -> None:
        key, columns = list(self.kind.key), [name for name in new if name in old]
        repeated, restated = _also_in(new[columns], old[columns])
        old, new = old.loc[~restated, columns], new.loc[~repeated, columns]
        pairs = self.kind.comparable(new.merge(old, on=key, suffixes=("", " before")))
        if pairs.empty:
            return
        pairs = pairs[~self._is_cut(pairs)]
        differing = np.zeros(len(pairs), bool)
        for name in new.columns.drop(key):
            now, before = pairs[name], pairs[f"{name} before"]
            known = (now.notna() & before.notna()).to_numpy(bool, copy=True)
            known[known] = now[known].to_numpy(object) != before[known].to_numpy(object)
            if known.any() and not self.example:
                row = pairs[known].astype(object).iloc[0]
                who = " to ".join(repr(row[column]) for column in self.kind.players)
                values = (row[name], row[f"{name} before"])
                is_now, was = map(iso if name == "end" else _shown, values)
                self.example = f"{who} has {name} {is_now} where it was {was}"
            differing |= known
        self.count += len(pairs[differing].drop_duplicates(key))

    def _is_cut(self, pairs: pd.DataFrame) -> Mask:
        """Where the lesser row lies at an edge of its export, and the other export goes on."""
        cut, new = np.zeros(len(pairs), bool), self.new
        if self.kind.name == "players":
            return cut
        earlier_rows = pairs.assign(end=pairs["end before"]) if "end" in pairs else pairs
        (first, last), (_, last_before) = self.kind.span(pairs), self.kind.span(earlier_rows)
        growth = (
            (pairs["count"] - pairs["count before"]) if "count" in pairs else last - last_before
        )
        grew, shrank = np.asarray(growth > 0), np.asarray(growth < 0)
        for old in self.earlier:
            if old.end < new.end:
                cut |= ~shrank & (last_before == old.end - 1)
            if new.start < old.start:
                cut |= ~shrank & (first == old.start)
            if self.may_grow and new.start < old.start and new.end < old.end:
                cut |= shrank  # An older export that comes late.
            # A few rows from the midst of an earlier load are a correction, though at an edge.
            if old.start < new.start < old.end < new.end:
                cut |= ~grew & (first == new.start)
            if new.start <= old.start < new.end < old.end and new.seconds > 1:
                cut |= ~grew & (last == new.end - 1) & (last_before < old.end - 1)
        return cut | (grew & self.may_grow)


def _shown(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else repr(value)


def _also_in(one: pd.DataFrame, other: pd.DataFrame) -> tuple[Mask, Mask]:
    """Which rows of each frame the other has too."""
    alike = {name: TEXT for name in one if one[name].dtype != other[name].dtype}
    rank = ranks(pd.concat([one.astype(alike), other.astype(alike)]), list(one.columns))
    ones, others = rank[: len(one)], rank[len(one) :]
    return np.isin(ones, others), np.isin(others, ones)


def stray_days(counts: Mapping[int, int]) -> list[int]:
    """Days whose few rows lie far before or after all the rest, as a mistyped date leaves them."""
    days = np.array(sorted(day for day in counts if day != UNDATED), np.int64)
    if len(days) < 2:
        return []
    rows = np.array([counts[day] for day in days.tolist()])
    stretch = np.cumsum(np.diff(days, prepend=days[0]) > _STRAY_GAP)
    totals = np.bincount(stretch, rows)
    main = np.flatnonzero(totals > max(1, _STRAY_SHARE * totals.max()))
    if not len(main):
        return []
    found: list[int] = days[(stretch < main[0]) | (stretch > main[-1])].tolist()
    return found
