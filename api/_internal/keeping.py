"""Adding a load to a world's kept rows. Everything is checked before anything is written."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

import pandas as pd

from ...cypher import identity, kept, loads, worlds
from ...cypher.jobs import Job
from ...cypher.kept import Pack, Stream
from ...cypher.loads import Load
from ...loaders import corrections
from ...loaders.corrections import LARGEST_SHIFT, Comparison, Extent
from ...loaders.files.trace import Trace
from ...loaders.groups.zones import wow_zones
from ...loaders.kinds import KINDS
from ...model import limits, progress
from ...model.errors import LimitError
from ...model.stance import Stance
from ...model.time import UNDATED, Period
from .kept_rows import KeptRows
from .load_checks import check_dated_alike, warn_of_strays, zones_checked

log = logging.getLogger("guildgraph")

Replacing = Literal["nothing", "period", "same files"]
"""What new rows replace: their period in every earlier load, or in those of the same files."""


@dataclass(frozen=True)
class NewLoad:
    stream: Stream
    trace: Trace
    timezone: str
    replacing: Replacing = "nothing"
    zones: pd.DataFrame | None = None
    stance: Stance | None = None


@dataclass(frozen=True)
class Kept:
    load: int
    days_changed: int
    activities: list[str]


def keep(job: Job, new: NewLoad) -> Kept:
    """Keep the rows as a new load, unless they only repeat an earlier load of the same files."""
    return _Keeper(job, new).keep()


class _Keeper:
    def __init__(self, job: Job, new: NewLoad) -> None:
        self._job, self._new, self._stream = job, new, new.stream
        self._kind = KINDS[new.stream.source]
        self._rows = KeptRows(job.database, job.world)
        state = worlds.read_state(job.database, job.world)
        self._id = state.last_load + 1 if state else 1
        self._new_zones = self._zones_to_put_in_force()
        self._packs, self._extent = self._pack()
        self._load = self._describe()
        self._earlier = self._nearby_packs()
        ids = {pack.load for pack in self._earlier}
        self._loads = {load.id: load for load in loads.read_loads(job.database, job.world, ids)}

    def keep(self) -> Kept:
        stored = worlds.read_extent(self._job.database, self._job.world, self._stream)
        check_dated_alike(self._stream, (pack.day for pack in self._packs), stored)
        twin, copies = self._twin(), self._copies()
        if twin and self._new.replacing == "same files":
            return Kept(twin.id, 0, twin.activities)
        splits = dict(self._splits(copies))
        changed, comparison = self._compare(splits)
        if twin and not changed and self._new_zones is None and self._stance_is_in_force():
            log.info("This repeats load %d, so nothing changes.", twin.id)
            return Kept(twin.id, 0, twin.activities)
        self._tell(comparison, [] if splits else copies, splits)
        warn_of_strays(self._job, self._stream, self._new.trace, self._packs)

        with loads.adding(self._job, self._load, self._new_zones):
            identity.create_key(self._job)
            kept.add_packs(self._job, [replace(p, pending=p.day in changed) for p in self._packs])
            kept.hide_packs(self._job, [p for p, parts in splits.items() if not parts], self._id)
            for pack, parts in splits.items():
                if parts:
                    kept.swap_pack(self._job, pack, parts)
        return Kept(self._id, len(changed), self._load.activities)

    def _zones_to_put_in_force(self) -> pd.DataFrame | None:
        if self._stream != kept.PRESENCE:
            return None
        stored, given = self._rows.zones(), self._new.zones
        if stored is None:
            return wow_zones() if given is None else given
        if given is None or given.equals(stored):
            return None
        for _ in zones_checked(self._rows.days(kept.PRESENCE, Period()), given):
            pass
        return given

    def _pack(self) -> tuple[list[Pack], Extent | None]:
        trace, kind = self._new.trace, self._kind
        forgotten = identity.read_forgotten(self._job.database, self._job.world)
        days = trace.days()
        zones = self._rows.zones() if self._new_zones is None else self._new_zones
        if self._stream == kept.PRESENCE and zones is not None:
            days = zones_checked(days, zones)
        packs: list[Pack] = []
        extents, size, left_out = [], 0, 0
        with progress.task("Comparing with what is stored", trace.rows_kept) as advance:
            for day, rows in days:
                extents.append(Extent.of(kind, rows))
                allowed = kind.without(rows, forgotten) if forgotten else rows
                left_out += len(rows) - len(allowed)
                of_day = Pack(self._stream, day, self._id).holding(allowed, kind.covers)
                packs += of_day
                if (size := size + sum(pack.size for pack in of_day)) > limits.LOAD_BYTES:
                    raise LimitError(
                        f"One load may hold {limits.LOAD_BYTES // 10**6} MB of compressed rows. "
                        "Nothing was written. Load the files in several parts."
                    )
                advance(len(rows))
        if left_out:
            log.info("Left out %s row(s) of forgotten players.", f"{left_out:,}")
        return packs, Extent.joined(extents) if extents else None

    def _describe(self) -> Load:
        new, period = self._new, self._new.trace.period
        named = self._extent.activities if self._extent else ()
        return Load(
            self._id,
            self._stream.source,
            [self._stream.activity] if self._stream.activity else sorted(named),
            [file.name for file in new.trace.files],
            new.trace.rows_kept,
            period.start if period else None,
            period.end if period else None,
            int(time.time()),
            new.timezone,
            None if new.zones is None else kept.to_parquet(new.zones),
            new.stance,
        )

    def _packs_in(self, period: Period) -> list[Pack]:
        return kept.list_packs(self._job.database, self._job.world, self._stream, period)

    def _nearby_packs(self) -> list[Pack]:
        if self._extent is None:
            return []
        period = self._extent.period
        return self._packs_in(Period(period.start - LARGEST_SHIFT, period.end + LARGEST_SHIFT))

    def _twin(self) -> Load | None:
        """The latest load of the same files, if it brought the same rows and options."""
        same = [load for load in self._loads.values() if load.files == self._load.files]
        if self._new.replacing == "same files":
            same = same[-1:]
        for load in reversed(same):
            if replace(load, id=self._id, loaded_at=self._load.loaded_at) != self._load:
                continue
            theirs = _by_day([pack for pack in self._earlier if pack.load == load.id])
            ours = _by_day(self._packs)
            if theirs.keys() == ours.keys() and all(self._same(ours[d], theirs[d]) for d in ours):
                return load
        return None

    def _same(self, one: list[Pack], other: list[Pack]) -> bool:
        rows, others = self._rows.merged(one), self._rows.merged(other)
        return rows is others if rows is None or others is None else rows.equals(others)

    def _stance_is_in_force(self) -> bool:
        if self._new.stance is None:
            return True
        activities = worlds.read_activities(self._job.database, self._job.world)
        named = [activities[name] for name in self._load.activities if name in activities]
        return all(each.hostile == (self._new.stance == "hostile") for each in named)

    def _copies(self) -> list[Load]:
        """Earlier loads that hold these rows as another `--timezone` gives them."""
        zone = self._new.timezone
        others = [x for x in self._loads.values() if x.timezone not in (None, zone)]
        if not (others and self._packs) or self._packs[0].day == UNDATED:
            return []
        pack, sample = next(self._rows.each([max(self._packs, key=lambda pack: pack.count)]))
        near = [p for p in self._earlier if abs(p.day - pack.day) <= LARGEST_SHIFT]
        copies = []
        for load in others:
            theirs = [p for p in near if p.load == load.id and not p.hidden_by]
            old = [rows for _, rows in self._rows.each(theirs)]
            if old and corrections.is_copy(
                self._kind, sample, pd.concat(old), zone, str(load.timezone)
            ):
                copies.append(load)
        return copies

    def _replaced_extents(self, load: Load, copies: list[Load]) -> list[Extent]:
        """Which of an earlier load's rows the new ones replace."""
        extent, replacing = self._extent, self._new.replacing
        if extent is None or replacing == "nothing":
            return []
        period, theirs = extent.period, Period(load.start or UNDATED, load.end or UNDATED + 1)
        if replacing == "same files":
            if not set(load.files) & set(self._load.files):
                return []
            # A version with newer rows may be a rolling export, whose old rows still hold.
            corrected = period.end <= theirs.end and period.clip(theirs).seconds
            if corrected and set(load.files) <= set(self._load.files):
                return [Extent(theirs, theirs)]
        extents = [extent.widened(period) if extent.encloses(theirs) else extent]
        if load in copies:
            edges = [period.start, period.end]
            start, end = corrections.rezoned(edges, self._new.timezone, str(load.timezone)).tolist()
            extents.append(extent.widened(Period(start, end)))
        return extents

    def _splits(self, copies: list[Load]) -> Iterator[tuple[Pack, list[Pack]]]:
        """Each pack with replaced rows, and its hidden and other parts. None if all are hidden."""
        for load in self._loads.values():
            extents = self._replaced_extents(load, copies)
            if not extents:
                continue
            reach = Extent.joined(extents).period
            packs = self._packs_in(Period(reach.start, reach.end + LARGEST_SHIFT))
            packs = [p for p in packs if p.load == load.id and p.covers.clip(reach).seconds]
            for pack, rows in self._rows.each(packs):
                gone = extents[0].holds(self._kind, rows)
                for extent in extents[1:]:
                    gone |= extent.holds(self._kind, rows)
                if gone.all():
                    yield pack, []
                elif gone.any():
                    shown = replace(pack, pending=True)
                    hidden = replace(shown, hidden_by=(*pack.hidden_by, self._id))
                    covers = self._kind.covers
                    yield (
                        pack,
                        hidden.holding(rows[gone], covers) + shown.holding(rows[~gone], covers),
                    )

    def _compare(self, splits: dict[Pack, list[Pack]]) -> tuple[set[int], Comparison]:
        """The days whose rows change, and how the new rows relate to those that stay."""
        before = _by_day([p for p in {*self._earlier, *splits} if not p.hidden_by])
        added, comparison, changed = _by_day(self._packs), Comparison(self._kind), set()
        for day in sorted({*added, *(pack.day for pack in splits)}):
            old, new = before.get(day, []), added.get(day, [])
            staying = [p for pack in old for p in splits.get(pack, [pack]) if not p.hidden_by]
            if not old:
                changed |= {day} if new else set()
                continue
            old_rows, new_rows = self._rows.merged(staying), self._rows.merged(new)
            if old_rows is not None and new_rows is not None:
                self._kind.check_against(old_rows, new_rows)
                comparison.add_day(day, old_rows, new_rows)
            if not self._same(old, staying + new):
                changed.add(day)
        return changed, comparison

    def _tell(
        self, comparison: Comparison, copies: list[Load], splits: dict[Pack, list[Pack]]
    ) -> None:
        undo = f"`guildgraph loads drop {self._id}` undoes this load"
        advice = f"To correct the earlier rows, load again with --replace; {undo}."
        replaced = [
            part
            for pack, parts in splits.items()
            for part in parts or [replace(pack, hidden_by=(*pack.hidden_by, self._id))]
            if part.hidden_by == (self._id,)
        ]
        if replaced:
            count, ids = sum(p.count for p in replaced), sorted({p.load for p in replaced})
            log.info("Replaced %s row(s) of load %s.", f"{count:,}", ", ".join(map(str, ids)))
        if copies:
            log.warning(
                "Load %d holds the same rows, read with --timezone %s, so they now count twice. %s",
                copies[-1].id,
                copies[-1].timezone,
                advice,
            )
        elif comparison.contradicting:
            log.warning(
                "%s row(s) contradict earlier loads: %s. %s %s",
                f"{comparison.contradicting:,}",
                comparison.example,
                self._kind.on_contradiction,
                advice,
            )
        elif comparison.lacking and 2 * comparison.added > sum(p.count for p in self._packs):
            log.warning(
                "Earlier loads already cover this period with other rows, and both now count. %s",
                advice,
            )


def _by_day(packs: list[Pack]) -> dict[int, list[Pack]]:
    in_order = sorted(packs, key=lambda pack: (pack.day, pack.load, pack.covers.start))
    return {day: list(of_day) for day, of_day in groupby(in_order, lambda pack: pack.day)}
