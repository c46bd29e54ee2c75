"""Adding a load to a world's kept rows. Everything is checked before anything is written."""

import logging
import time
from dataclasses import dataclass, replace

import pandas as pd

from ...cypher import identity, kept, loads, worlds
from ...cypher.jobs import Job
from ...cypher.kept import Pack, Stream
from ...cypher.loads import Load
from ...loaders.corrections import Extent
from ...loaders.files.trace import Trace
from ...loaders.groups.zones import wow_zones
from ...loaders.kinds import KINDS
from ...model import limits, progress
from ...model.errors import LimitError
from ...model.identity import Forgotten
from ...model.stance import Stance
from ...model.time import Period
from ..reading.kept_rows import KeptRows
from .earlier_loads import EarlierLoads, PackedLoad, Replacing, file_id
from .load_checks import check_dated_alike, check_space, warn_of_strays, zones_checked

log = logging.getLogger("guildgraph")


@dataclass(frozen=True)
class Imported:
    """What an offline import has written to the graph, and the mark that it left on the world."""

    mark: str
    packed: PackedLoad


@dataclass(frozen=True)
class NewLoad:
    stream: Stream
    trace: Trace
    timezone: str
    replacing: Replacing = "nothing"
    zones: pd.DataFrame | None = None
    stance: Stance | None = None
    activity: str | None = None
    """The one that the user gave for all rows."""
    imported: Imported | None = None


@dataclass(frozen=True)
class Kept:
    load: int
    days_changed: int
    activities: list[str]


def store_raw_rows(job: Job, new: NewLoad) -> Kept:
    """Keep the rows as a new load, unless they only repeat an earlier load of the same files."""
    zones, zones_are_new = _zones(job, new)
    state = worlds.read_state(job.database, job.world)
    imported = new.imported if state and state.imported else None
    if imported:
        packed = imported.packed
    else:
        forgotten = identity.read_forgotten(job.database, job.world)
        packed = pack(new, state.last_load + 1 if state else 1, forgotten, zones)
    stored = worlds.read_extent(job.database, job.world, new.stream)
    check_dated_alike(new.stream, (each.day for each in packed.packs), stored)

    earlier, load = EarlierLoads(job, packed), packed.load
    repeated = earlier.repeated()
    # A watched file that has not changed must not undo a correction made since.
    if repeated and new.replacing == "same files":
        return Kept(repeated.id, 0, repeated.activities)
    if new.replacing == "add" and new.stream.activity and not repeated:
        packed = replace(packed, packs=[replace(each, added=True) for each in packed.packs])
        earlier = EarlierLoads(job, packed)
    changed = earlier.compare()
    if repeated and not (changed or zones_are_new or _changes_stance(job, load)):
        log.info("This repeats load %d, so nothing changes.", repeated.id)
        return Kept(repeated.id, 0, repeated.activities)
    if changed or not repeated:
        earlier.check_conflicts()
    to_build = set() if imported else changed
    check_space(job.database, new.stream, earlier.growth(to_build))
    warn_of_strays(new.trace, packed.packs, stored)

    writes = kept.adding([replace(each, pending=each.day in to_build) for each in packed.packs])
    writes += [kept.swapping(old, parts) for old, parts in earlier.replaced.items()]
    loads.add(job, load, writes, zones if zones_are_new else None)
    return Kept(load.id, len(changed), load.activities)


def _zones(job: Job, new: NewLoad) -> tuple[pd.DataFrame | None, bool]:
    """The zone table that holds for new presence, and whether it is another than so far."""
    if new.stream != kept.PRESENCE:
        return None, False
    rows = KeptRows(job.database, job.world)
    stored = rows.zones()
    if stored is None:
        return wow_zones() if new.zones is None else new.zones, True
    if new.zones is None or new.zones.equals(stored):
        return stored, False
    for _ in zones_checked(rows.days(kept.PRESENCE, Period()), new.zones):
        pass
    return new.zones, True


def pack(
    new: NewLoad,
    number: int,
    forgotten: Forgotten | None = None,
    zones: pd.DataFrame | None = None,
) -> PackedLoad:
    trace, kind = new.trace, KINDS[new.stream.source]
    packs: list[Pack] = []
    extents, size, left_out = [], 0, 0
    with progress.task("Comparing with what is stored", trace.rows_kept) as advance:
        for day, rows in trace.days() if zones is None else zones_checked(trace.days(), zones):
            extents.append(Extent.of(kind, rows))
            allowed = kind.without(rows, forgotten) if forgotten else rows
            left_out += len(rows) - len(allowed)
            of_day = Pack(new.stream, day, number).holding(allowed, kind.covers)
            packs += of_day
            if (size := size + sum(each.size for each in of_day)) > limits.LOAD_BYTES:
                raise LimitError(
                    f"One load may hold {limits.LOAD_BYTES // 10**6} MB of compressed rows. "
                    "Nothing was written. Load the files in several parts."
                )
            advance(len(rows))
    if left_out:
        log.info("Left out %s row(s) of forgotten players.", f"{left_out:,}")

    extent = Extent.joined(extents) if extents else None
    named = sorted(extent.activities) if extent else []
    if extent and new.replacing != "period" and new.activity is None:
        extent = replace(extent, activities=frozenset())  # A file's next version may lack one.
    load = Load(
        id=number,
        kind=kind.name,
        activities=[new.stream.activity] if new.stream.activity else named,
        files=[file_id(file.name) for file in trace.files],
        rows=trace.rows_kept,
        start=trace.period.start if trace.period else None,
        end=trace.period.end if trace.period else None,
        loaded_at=int(time.time()),
        timezone=new.timezone,
        zones=None if new.zones is None else kept.to_parquet(new.zones),
        stance=new.stance,
    )
    return PackedLoad(load, new.stream, packs, extent, new.replacing)


def _changes_stance(job: Job, load: Load) -> bool:
    activities = worlds.read_activities(job.database, job.world) if load.stance else {}
    named = [activities[name] for name in load.activities if name in activities]
    return any(each.hostile != (load.stance == "hostile") for each in named)
