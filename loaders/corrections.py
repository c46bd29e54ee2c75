"""How a load's rows relate to those of earlier loads: what they replace, contradict or double."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..model.frames import TEXT
from ..model.time import DAY, UNDATED, Period
from .files.times import parse_timezone
from .kinds import Kind
from .sorting import ranks

Mask = NDArray[np.bool_]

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

    def holds(self, kind: Kind, rows: pd.DataFrame) -> Mask:
        first, last = kind.span(rows)
        held = _within(first, self.starts) & _within(last, self.ends)
        if self.sessions:
            overlaps = (first < self.period.end) & (self.period.start <= last)
            held |= overlaps & rows["session"].isin(self.sessions).to_numpy(bool)
        if self.activities:
            held &= rows["activity"].isin(self.activities).to_numpy(bool)
        return held


def _within(times: NDArray[np.int64], period: Period) -> Mask:
    return (period.start <= times) & (times < period.end)


def rezoned(times: Iterable[int], read_in: str, instead: str) -> NDArray[np.int64]:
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


@dataclass
class Comparison:
    """What new rows do to the earlier rows of the same days."""

    kind: Kind
    contradicting: int = 0
    example: str = ""
    added: int = 0
    """New rows in a stretch of time that earlier rows cover already."""
    lacking: int = 0
    """Earlier rows in the same stretch that the new ones do not repeat."""

    def add_day(self, day: int, old: pd.DataFrame, new: pd.DataFrame) -> None:
        if "activity" in self.kind.shape:
            old = old[old["activity"].isin(new["activity"])]
        if old.empty:
            return
        columns = [name for name in new if name in old]
        repeated, restated = _also_in(new[columns], old[columns])
        self._find_contradictions(old.loc[~restated, columns], new.loc[~repeated, columns])
        if day != UNDATED:
            old_times, new_times = self.kind.time(old), self.kind.time(new)
            shared = _covering(old_times).clip(_covering(new_times))
            self.added += int((~repeated & _within(new_times, shared)).sum())
            self.lacking += int((~restated & _within(old_times, shared)).sum())

    def _find_contradictions(self, old: pd.DataFrame, new: pd.DataFrame) -> None:
        key = list(self.kind.key)
        pairs = self.kind.comparable(new.merge(old, on=key, suffixes=("", " before")))
        differing = np.zeros(len(pairs), bool)
        for name in new.columns.drop(key):
            now, before = pairs[name], pairs[f"{name} before"]
            known = (now.notna() & before.notna()).to_numpy(bool, copy=True)
            known[known] = now[known].to_numpy(object) != before[known].to_numpy(object)
            if known.any() and not self.example:
                row = pairs[known].astype(object).iloc[0]
                who = " to ".join(repr(row[column]) for column in self.kind.players)
                self.example = (
                    f"{who} has {name} {_shown(row[name])} "
                    f"where it was {_shown(row[f'{name} before'])}"
                )
            differing |= known
        self.contradicting += len(pairs[differing].drop_duplicates(key))


def _shown(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else repr(value)


def _covering(times: NDArray[np.int64]) -> Period:
    return Period(int(times.min()), int(times.max()) + 1)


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
