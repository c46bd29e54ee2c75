"""Loading files, folders and frames into a world."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict, Unpack

import pandas as pd

from ..cypher import kept, worlds
from ..cypher.database import connect
from ..cypher.jobs import Job, world_job
from ..loaders.files.options import ReadOptions, Source
from ..loaders.files.trace import FileReading, Trace
from ..loaders.groups.zones import unknown_zones, wow_zones
from ..loaders.kinds import KINDS, Sources
from ..loaders.kinds.zone_table import read_zones
from ..model import limits, progress
from ..model.errors import BusyError, InputError, LimitError, UsageError
from ..model.tables import with_datetimes
from ..model.time import FOREVER, UNDATED, Period, spell_duration
from ._internal.building import build_pending
from ._internal.world import World

log = logging.getLogger("guildgraph")


class Reading(TypedDict, total=False):
    """How to read files. Each key is described in docs/input.md under the flag of its name."""

    columns: Sequence[str] | None
    mapping: Mapping[str, str]
    encoding: str
    timezone: str
    time_format: str | None
    skip_bad_rows: bool
    rejects: Path | None


def load_presence(
    sources: Sources,
    *,
    world: str = "default",
    zones: Source | None = None,
    dry_run: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load who was in which zone when, and recover sessions, memberships and time online.

    `zones` replaces the world's zone table, for what is already loaded too. Like every loader,
    this returns one row that sums up the load or, in a dry run, one for each file.
    """
    table = None if zones is None else read_zones(zones, reading.get("encoding", "utf-8"))
    return _load(sources, kept.PRESENCE, world, dry_run, reading, zones=table)


def load_sessions(
    sources: Sources, *, world: str = "default", dry_run: bool = False, **reading: Unpack[Reading]
) -> pd.DataFrame:
    """Load groups that the game logged itself."""
    return _load(sources, kept.SESSIONS, world, dry_run, reading)


def load_interactions(
    sources: Sources,
    *,
    activity: str,
    world: str = "default",
    dry_run: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load messages, trades or any other dealings between two players, or a graph without times."""
    _check_name(activity, "--activity")
    return _load(sources, kept.interactions(activity), world, dry_run, reading)


def load_roster(
    sources: Sources,
    *,
    world: str = "default",
    layout: Literal["members", "changes", "groups"] = "members",
    dry_run: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load who is in which guild."""
    return _load(sources, kept.ROSTER, world, dry_run, reading, layout=layout)


def load_players(
    sources: Sources, *, world: str = "default", dry_run: bool = False, **reading: Unpack[Reading]
) -> pd.DataFrame:
    """Load players' attributes, such as skills. Each column becomes a property."""
    return _load(sources, kept.PLAYERS, world, dry_run, reading)


def _check_name(name: str, flag: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > limits.FIELD_LENGTH:
        raise UsageError(f"{flag} needs a name of 1 to {limits.FIELD_LENGTH} printable characters.")


def _load(
    sources: Sources,
    stream: kept.Stream,
    world: str,
    dry_run: bool,
    reading: Reading,
    layout: str | None = None,
    zones: pd.DataFrame | None = None,
) -> pd.DataFrame:
    _check_name(world, "--world")
    with KINDS[stream.source].read(sources, ReadOptions(**reading), layout) as trace:
        for warning in trace.warnings:
            log.warning(warning)
        if trace.rejects:
            log.warning("Bad rows were skipped and saved in %s.", trace.rejects)
        if dry_run:
            if trace.period:
                log.info("Would load %s rows, from %s.", f"{trace.rows_kept:,}", trace.period)
            return pd.DataFrame(map(_understood, trace.files))
        with world_job(connect(), world) as job:
            changed = _accept(job, stream, trace, zones)
            build_pending(job)
            return _summary(World(job.database, world), stream, trace, changed)


def _accept(job: Job, stream: kept.Stream, trace: Trace, zones: pd.DataFrame | None) -> int:
    """Keep whatever the trace adds to the world's rows. Returns the number of days that changed."""
    state = worlds.read_state(job.database, job.world)
    if state and state.state == "dropping":
        raise BusyError(f"World {job.world!r} is half dropped. Run `guildgraph worlds drop` again.")
    _check_dated_alike(job, stream, trace)
    kind, rows = KINDS[stream.source], kept.KeptRows(job.database, job.world)
    days, new_zones = trace.days(), None
    if stream == kept.PRESENCE:
        stored = rows.zones()
        zones = next(table for table in (zones, stored, wow_zones()) if table is not None)
        if stored is None or not zones.equals(stored):
            new_zones = zones
            for _ in _zones_checked(rows.days(stream, Period()), zones):
                pass
        days = _zones_checked(days, zones)

    changed: list[kept.PackedDay] = []
    size = 0
    with progress.task("Comparing with what is stored", trace.rows_kept) as advance:
        for day, new in days:
            old = rows.day(stream, day) if state else None
            merged = kind.merge(old, new)
            if old is None or not merged.equals(old):
                covers = kind.covers(merged)
                changed.append(kept.PackedDay(day, len(merged), covers, kept.pack(merged)))
                size += len(changed[-1].rows)
            if size > limits.LOAD_BYTES:
                raise LimitError(
                    f"One load may hold {limits.LOAD_BYTES // 10**6} MB of compressed rows. "
                    "Nothing was written. Load the files in several parts."
                )
            advance(len(new))
    if changed or new_zones is not None or state is None:
        kept.accept(job, stream, changed, new_zones)
    return len(changed)


def _zones_checked(
    days: Iterator[tuple[int, pd.DataFrame]], zones: pd.DataFrame
) -> Iterator[tuple[int, pd.DataFrame]]:
    from ..loaders.groups.derive import check_crowds

    names: set[str] = set()
    for day, rows in days:
        check_crowds(rows, zones)
        names.update(rows["zone"].dropna().unique())
        yield day, rows
    if unknown := unknown_zones(sorted(names), zones):
        log.warning(
            "%d unknown zone(s) count as open world and tie nobody: %s%s. "
            "Give your own zone table with --zones.",
            len(unknown),
            ", ".join(unknown[:20]),
            ", ..." if len(unknown) > 20 else "",
        )


def _check_dated_alike(job: Job, stream: kept.Stream, trace: Trace) -> None:
    """Windows cannot be drawn over ties of which only some have a time."""
    if stream.activity and trace.rows_kept:
        first_day, _ = next(trace.days())
        stored = worlds.read_extent(job.database, job.world, stream)
        dated = {first_day != UNDATED, trace.period is not None and trace.period.end > UNDATED + 1}
        if len(dated | ({stored.start != UNDATED} if stored else set())) > 1:
            raise InputError(
                f"Activity {stream.activity!r} would mix ties that have times with ties that have "
                "none. Load them under another --activity."
            )


def _understood(file: FileReading) -> dict[str, object]:
    return {
        "file": file.name,
        "format": file.format,
        "rows": file.rows,
        "columns": ", ".join(f"{ours}={theirs}" for ours, theirs in file.columns.items()),
        "ignored": ", ".join(file.ignored),
        "notes": "; ".join(file.notes),
    }


def _summary(world: World, stream: kept.Stream, trace: Trace, changed: int) -> pd.DataFrame:
    period = trace.period
    gaps = world.gaps(stream, period) if period else []
    interval = world.coverage(period).interval if period and stream == kept.PRESENCE else None
    if gaps:
        longest = max(gaps, key=lambda gap: gap.seconds)
        log.warning("The data has %d gap(s). The longest is from %s.", len(gaps), longest)
    summary = {
        "world": world.name,
        "loaded": stream.activity or stream.source,
        "files": len(trace.files),
        "rows_read": trace.rows_read,
        "rows_kept": trace.rows_kept,
        "dropped": ", ".join(f"{n:,} {reason}" for reason, n in trace.dropped.items() if n) or None,
        "days_changed": changed,
        "start": period.start if period else FOREVER,
        "end": period.end if period else FOREVER,
        "sweep_interval": spell_duration(interval) if interval else None,
        "gaps": len(gaps),
    }
    return with_datetimes(pd.DataFrame([summary]), "start", "end")
