"""A new load beside the earlier ones of its stream: what it repeats, replaces or contradicts."""

import logging
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ...cypher import kept, loads
from ...cypher.jobs import Job
from ...cypher.kept import Pack, Stream
from ...cypher.loads import Load
from ...cypher.worlds import span
from ...loaders.arrays import Ints
from ...loaders.corrections import (
    LARGEST_SHIFT,
    Contradictions,
    Extent,
    hashed_keys,
    is_copy,
    rezoned,
    stray_days,
)
from ...loaders.kinds import KINDS
from ...model.errors import InputError
from ...model.time import DAY, UNDATED, Period, iso
from ..reading.kept_rows import KeptRows, are_apart

log = logging.getLogger("guildgraph")

Replacing = Literal["nothing", "add", "period", "same files"]
"""What new rows replace: their period in every earlier load, or in those of the same files.

With `nothing`, rows that look like a correction are refused. With `add`, they count as more rows.
"""


@dataclass(frozen=True)
class PackedLoad:
    """A load that is ready to be kept."""

    load: Load
    stream: Stream
    packs: list[Pack]
    extent: Extent | None
    """None if it has no rows."""
    replacing: Replacing


@dataclass
class _Overlap:
    """The keys of an earlier load's rows within some extent, beside those of the new rows."""

    held: Counter[int] = field(default_factory=Counter)
    shared: Counter[int] = field(default_factory=Counter)
    """By day, those that the new rows have too."""
    lacking: int = 0
    """Those that they lack, and that no load has replaced."""
    added: int = 0
    """New rows in the earlier load's period that it lacks, but for those at a cut edge."""


def file_id(name: str) -> str:
    """One name for a file, by whichever path it was reached."""
    return name if re.fullmatch(r"The frame|Frame \d+", name) else str(Path(name).resolve())


class EarlierLoads:
    def __init__(self, job: Job, new: PackedLoad) -> None:
        self._job, self._new = job, new
        self._kind = KINDS[new.stream.source]
        self._rows = KeptRows(job.database, job.world)
        self._packs = self._near(new.extent.period) if new.extent else []
        self._loads = [
            replace(load, files=list(map(file_id, load.files)))
            for load in loads.read_loads(job.database, job.world, {p.load for p in self._packs})
        ]
        self._contradictions = Contradictions(
            self._kind,
            _period(new.load),
            list(map(_period, self._loads)),
            may_grow=new.replacing == "same files",
        )

    def repeated(self) -> Load | None:
        """The latest load of the same files that brought the same rows with the same options."""
        new, ours = self._new.load, _by_day(self._new.packs)
        same = [load for load in self._loads if load.files == new.files]
        for load in same[-1:] if self._new.replacing == "same files" else reversed(same):
            theirs = _by_day([pack for pack in self._packs if pack.load == load.id])
            if (
                replace(load, id=new.id, loaded_at=new.loaded_at) == new
                and theirs.keys() == ours.keys()
                and all(self._same_rows(ours[day], theirs[day]) for day in ours)
            ):
                return load
        return None

    @cached_property
    def replaced(self) -> dict[Pack, list[Pack]]:
        """Each pack that has replaced rows, and the packs that take its place."""
        found: dict[Pack, list[Pack]] = {}
        for load in self._loads:
            if not (extents := self._replaced_extents(load)):
                continue
            period = Extent.joined(extents).period
            own = [p for p in self._near(period) if p.load == load.id]
            for pack, rows in self._rows.each([p for p in own if p.covers.clip(period).seconds]):
                gone = np.logical_or.reduce([each.holds(self._kind, rows) for each in extents])
                shown = replace(pack, pending=True)
                hidden = replace(shown, hidden_by=(*pack.hidden_by, self._new.load.id))
                if gone.all():
                    found[pack] = [hidden]
                elif gone.any():
                    found[pack] = hidden.holding(rows[gone], self._kind.covers)
                    found[pack] += shown.holding(rows[~gone], self._kind.covers)
        return found

    def compare(self) -> set[int]:
        """The days whose rows change. Refuses new rows that cannot stand beside those that stay."""
        before = _by_day([p for p in {*self._packs, *self.replaced} if not p.hidden_by])
        added = _by_day(self._new.packs)
        changed = added.keys() - before.keys()
        for day in sorted(before.keys() & {*added, *(pack.day for pack in self.replaced)}):
            old, new = before[day], added.get(day, [])
            staying = [p for x in old for p in self.replaced.get(x, [x]) if not p.hidden_by]
            if new and staying == old and are_apart(old + new):
                changed.add(day)
                continue
            old_rows, new_rows = self._rows.merged(staying), self._rows.merged(new)
            if old_rows is not None and new_rows is not None:
                self._kind.check_against(old_rows, new_rows)
                self._contradictions.add_day(old_rows, new_rows)
            if not self._same_rows(old, staying + new):
                changed.add(day)
        return changed

    def growth(self, days: set[int]) -> int:
        """The least number of rows that these days gain."""
        before = kept.count_by_day(pack for pack in self._packs if not pack.hidden_by)
        return (kept.count_by_day(p for p in self._new.packs if p.day in days) - before).total()

    def check_conflicts(self) -> None:
        """After `compare`, refuse what a user may not have meant, or say what is replaced."""
        number, found = self._new.load.id, self._contradictions
        hidden = [p for parts in self.replaced.values() for p in parts if p.hidden_by == (number,)]
        if self._new.replacing == "period":
            self._refuse_days_without_rows([p for p in hidden if p.load not in self._copies])
        elif self._new.replacing != "add" and (clash := self._clash()):
            raise InputError(
                f"{clash} Nothing was loaded. Load these rows with --replace if they correct the "
                "earlier ones, or with --add if they are more."
            )
        if found.count and self._newer_holds:
            log.info(
                "%d row(s) differ from earlier ones. %s", found.count, self._kind.on_contradiction
            )
        if hidden:
            ids = ", ".join(map(str, sorted({pack.load for pack in hidden})))
            log.info("Replaced %s row(s) of load %s.", f"{sum(p.count for p in hidden):,}", ids)

    @property
    def _newer_holds(self) -> bool:
        """Attributes and rosters without times say how things are now."""
        return self._new.load.start is None and not self._new.stream.activity

    def _clash(self) -> str | None:
        """Why the new rows look like a correction of rows that stay."""
        if self._newer_holds or self._new.extent is None or not self._new.packs:
            return None
        replaced = {pack.load for pack in self.replaced}
        for load in self._loads:
            if load.id in self._copies - replaced:
                return f"Load {load.id} holds the same rows, read with --timezone {load.timezone}."
        if self._contradictions.count:
            return str(self._contradictions)
        extent = self._new.extent
        for load in self._loads:
            if load.id in replaced or not _period(load).clip(extent.period).seconds:
                continue
            if self._is_version(load) and Path(load.files[0]).is_absolute():
                if lacking := self._overlap(load, self._superseded(load, extent)).lacking:
                    return f"Load {load.id} has {lacking:,} row(s) that its file no longer has."
                continue
            found = self._overlap(load, extent.since(_shared(_period(load), extent.period).start))
            differing = found.lacking + found.added
            if found.lacking and found.added and found.shared.total() >= 2 * differing:
                return f"Load {load.id} has the same rows for this period, but for {differing:,}."
            if found.lacking and 2 * found.added > len(self._keys[0]):
                log.info("Load %d has other rows for this period, and both count.", load.id)
        return None

    def _refuse_days_without_rows(self, hidden: list[Pack]) -> None:
        """One mistyped date would have every day between it and the other rows replaced."""
        covers = [pack.covers for pack in self._new.packs]
        days = {day for x in covers for day in range(x.start // DAY * DAY, x.end, DAY)}
        period = _period(self._new.load)
        if lost := [p for p in hidden if p.day not in days and period.start < p.day < period.end]:
            raise InputError(
                f"The rows run from {period}, but none is of {iso(lost[0].day)[:10]}, for which "
                f"load {lost[0].load} has some. Nothing was replaced. Mend any wrong date, replace "
                "each stretch of days by itself, or `guildgraph loads drop` that load."
            )

    @cached_property
    def _copies(self) -> set[int]:
        """Those that hold the new rows as another `--timezone` gives them, judged by one day."""
        zone, packs, copies = str(self._new.load.timezone), self._new.packs, set()
        for load in self._loads:
            if load.timezone in (None, zone) or not packs or packs[0].day == UNDATED:
                continue
            days = [p.day for p in self._packs if p.load == load.id]
            inner = [pack for pack in packs if min(days) < pack.day < max(days)]
            fullest, sample = next(self._rows.each([max(inner or packs, key=lambda p: p.count)]))
            near = [p for p in self._packs if abs(p.day - fullest.day) <= LARGEST_SHIFT]
            theirs = [pack for pack in near if pack.load == load.id and not pack.hidden_by]
            old = [rows for _, rows in self._rows.each(theirs)]
            if old and is_copy(self._kind, sample, pd.concat(old), zone, str(load.timezone)):
                copies.add(load.id)
        return copies

    def _replaced_extents(self, load: Load) -> list[Extent]:
        """Which of an earlier load's rows the new ones replace."""
        new, extent = self._new.load, self._new.extent
        if extent is None or self._new.replacing in ("nothing", "add"):
            return []
        period = extent.period
        if self._new.replacing == "period":
            extents = [extent.widened(period) if extent.encloses(_period(load)) else extent]
        elif set(load.files) & set(new.files):
            extents = [self._superseded(load, extent)]
        else:
            return []
        if load.id in self._copies:
            edges = rezoned([period.start, period.end], str(new.timezone), str(load.timezone))
            extents.append(extent.widened(Period(*edges.tolist())))
        return extents

    def _is_version(self, load: Load) -> bool:
        return bool(load.files) and set(load.files) <= set(self._new.load.files)

    def _superseded(self, load: Load, extent: Extent) -> Extent:
        """The rows of a file's earlier version that the new one speaks for.

        It may be a correction, a log that has grown, a rolling export, or tonight's rows under
        last night's name with a few late ones among them.
        """
        theirs = [pack for pack in self._near(_period(load)) if pack.load == load.id]
        old, new = _without_strays(theirs), _without_strays(self._new.packs)
        whole = extent.widened(_period(load))
        if not old.clip(new).seconds:
            return replace(extent, days=frozenset())
        rolls = old.start < new.start and old.end < new.end
        extent = extent.since(new.start + 1) if rolls else extent  # Its first second may be cut.
        found, size = self._overlap(load, extent), sum(pack.count for pack in theirs)
        repeats = 2 * found.shared.total() >= size
        if self._is_version(load):
            rewritten = 2 * found.added > max(size, len(self._keys[0]))
            if rewritten or (new.start == old.start and (repeats or new.end <= old.end)):
                return whole
            if new.start < old.start and new.end == old.end:
                return whole
        if old.clip(new) == new:
            return extent.since(new.start)
        days = [day for day, held in found.held.items() if 2 * found.shared[day] >= held]
        return replace(extent, days=frozenset(days))

    @cached_property
    def _keys(self) -> tuple[pd.Index, Ints]:
        """Each new row's key and time."""
        parts = [
            (hashed_keys(self._kind, rows), self._kind.time(rows))
            for _, rows in self._rows.each(self._new.packs)
        ]
        keys, times = map(np.concatenate, zip(*parts, strict=True))
        keys, first = np.unique(keys, return_index=True)
        return pd.Index(keys), times[first]

    def _overlap(self, load: Load, extent: Extent) -> _Overlap:
        found, (keys, times) = _Overlap(), self._keys
        both = _shared(_period(load), _period(self._new.load))
        added = (both.start <= times) & (times < both.end)
        theirs = [p for p in self._near(extent.period) if p.load == load.id]
        for pack, rows in self._rows.each(theirs):
            places = keys.get_indexer(pd.Index(hashed_keys(self._kind, rows)))
            held, shared = extent.holds(self._kind, rows), places >= 0
            added[places[shared]] = False
            found.held[pack.day] += int(held.sum())
            found.shared[pack.day] += int((held & shared).sum())
            found.lacking += 0 if pack.hidden_by else int((held & ~shared).sum())
        found.added = int(added.sum())
        return found

    def _near(self, period: Period) -> list[Pack]:
        wider = Period(period.start - LARGEST_SHIFT, period.end + LARGEST_SHIFT)
        return kept.list_packs(self._job.database, self._job.world, self._new.stream, wider)

    def _same_rows(self, one: list[Pack], other: list[Pack]) -> bool:
        rows, others = self._rows.merged(one), self._rows.merged(other)
        return rows is others if rows is None or others is None else rows.equals(others)


def _period(load: Load) -> Period:
    return Period(load.start or UNDATED, load.end or UNDATED + 1)


def _shared(one: Period, other: Period) -> Period:
    """The time in both, less a second at which only one starts or ends, and may be cut."""
    both = one.clip(other)
    return Period(both.start + (one.start != other.start), both.end - (one.end != other.end))


def _without_strays(packs: list[Pack]) -> Period:
    strays = stray_days(kept.count_by_day(packs))
    return span(pack.covers for pack in packs if pack.day not in strays) or Period(0, 0)


def _by_day(packs: list[Pack]) -> dict[int, list[Pack]]:
    in_order = sorted(packs, key=lambda pack: (pack.day, pack.load, pack.covers.start))
    return {day: list(of_day) for day, of_day in groupby(in_order, lambda pack: pack.day)}
