"""A new load beside the earlier ones of its stream: what it repeats, replaces or contradicts."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Literal

import numpy as np
import pandas as pd

from ...cypher import kept, loads
from ...cypher.jobs import Job
from ...cypher.kept import Pack, Stream
from ...cypher.loads import Load
from ...loaders.corrections import LARGEST_SHIFT, Comparison, Extent, is_copy, rezoned
from ...loaders.kinds import KINDS
from ...model.time import UNDATED, Period
from ..reading.kept_rows import KeptRows

log = logging.getLogger("guildgraph")

Replacing = Literal["nothing", "add", "period", "same files"]
"""What new rows replace: their period in every earlier load, or in those of the same files."""


@dataclass(frozen=True)
class PackedLoad:
    """A load that is ready to be kept."""

    load: Load
    stream: Stream
    packs: list[Pack]
    extent: Extent | None
    """None if it has no rows."""
    replacing: Replacing


class EarlierLoads:
    def __init__(self, job: Job, new: PackedLoad) -> None:
        self._job, self._new = job, new
        self._kind = KINDS[new.stream.source]
        self._rows = KeptRows(job.database, job.world)
        self._packs = self._near(new.extent.period) if new.extent else []
        self._loads = loads.read_loads(job.database, job.world, {p.load for p in self._packs})
        self._comparison = Comparison(self._kind)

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
            old_rows, new_rows = self._rows.merged(staying), self._rows.merged(new)
            if old_rows is not None and new_rows is not None:
                self._kind.check_against(old_rows, new_rows)
                self._comparison.add_day(day, old_rows, new_rows)
            if not self._same_rows(old, staying + new):
                changed.add(day)
        return changed

    def log_conflicts(self) -> None:
        """Say what was replaced, and what `compare` found that a user may not have meant."""
        number, found = self._new.load.id, self._comparison
        hidden = [p for parts in self.replaced.values() for p in parts if p.hidden_by == (number,)]
        if hidden:
            ids = ", ".join(map(str, sorted({pack.load for pack in hidden})))
            log.info("Replaced %s row(s) of load %s.", f"{sum(p.count for p in hidden):,}", ids)
        if self._copies and not hidden:
            copy = self._copies[-1]
            clash = (
                f"Load {copy.id} holds the same rows, read with --timezone {copy.timezone}, "
                "so they now count twice."
            )
        elif found.contradicting:
            clash = (
                f"{found.contradicting:,} row(s) contradict earlier loads: {found.example}. "
                f"{self._kind.on_contradiction}"
            )
        elif found.lacking and 2 * found.added > sum(pack.count for pack in self._new.packs):
            clash = "Earlier loads already cover this period with other rows, and both now count."
        else:
            return
        log.warning(
            "%s To correct the earlier rows, load again with --replace; "
            "`guildgraph loads drop %d` undoes this load.",
            clash,
            number,
        )

    @cached_property
    def _copies(self) -> list[Load]:
        """Those that hold the new rows as another `--timezone` gives them, judged by one day."""
        zone, packs = str(self._new.load.timezone), self._new.packs
        others = [load for load in self._loads if load.timezone not in (None, zone)]
        if not (others and packs) or packs[0].day == UNDATED:
            return []
        fullest, sample = next(self._rows.each([max(packs, key=lambda pack: pack.count)]))
        near = [p for p in self._packs if abs(p.day - fullest.day) <= LARGEST_SHIFT]
        copies = []
        for load in others:
            theirs = [pack for pack in near if pack.load == load.id and not pack.hidden_by]
            old = [rows for _, rows in self._rows.each(theirs)]
            if old and is_copy(self._kind, sample, pd.concat(old), zone, str(load.timezone)):
                copies.append(load)
        return copies

    def _replaced_extents(self, load: Load) -> list[Extent]:
        """Which of an earlier load's rows the new ones replace."""
        new, extent = self._new.load, self._new.extent
        if extent is None or self._new.replacing == "nothing":
            return []
        period, theirs = extent.period, Period(load.start or UNDATED, load.end or UNDATED + 1)
        if self._new.replacing == "same files":
            if not set(load.files) & set(new.files):
                return []
            # A version with newer rows may be a rolling export, whose old rows still hold.
            corrected = period.end <= theirs.end and period.clip(theirs).seconds
            if corrected and set(load.files) <= set(new.files):
                return [Extent(theirs, theirs)]
        extents = [extent.widened(period) if extent.encloses(theirs) else extent]
        if load in self._copies:
            edges = rezoned([period.start, period.end], str(new.timezone), str(load.timezone))
            extents.append(extent.widened(Period(*edges.tolist())))
        return extents

    def _near(self, period: Period) -> list[Pack]:
        wider = Period(period.start - LARGEST_SHIFT, period.end + LARGEST_SHIFT)
        return kept.list_packs(self._job.database, self._job.world, self._new.stream, wider)

    def _same_rows(self, one: list[Pack], other: list[Pack]) -> bool:
        rows, others = self._rows.merged(one), self._rows.merged(other)
        return rows is others if rows is None or others is None else rows.equals(others)


def _by_day(packs: list[Pack]) -> dict[int, list[Pack]]:
    in_order = sorted(packs, key=lambda pack: (pack.day, pack.load, pack.covers.start))
    return {day: list(of_day) for day, of_day in groupby(in_order, lambda pack: pack.day)}
