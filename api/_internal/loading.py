"""The steps of a load: read and check the files, keep their rows, build the graph and sum up."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from ...cypher import kept
from ...loaders.files.options import ReadOptions, Source
from ...loaders.files.trace import FileReading, Trace
from ...loaders.kinds import KINDS, Sources
from ...loaders.kinds.zone_table import read_zones
from ...model import limits
from ...model.errors import UsageError
from ...model.stance import Stance, check_stance
from ...model.tables import with_datetimes
from ...model.time import FOREVER, spell_duration
from .building import build_pending, changing
from .connection import connect
from .keeping import Kept, NewLoad, Replacing, keep
from .world import World

log = logging.getLogger("guildgraph")


@dataclass(frozen=True)
class Loader:
    """Loads files of one stream into one world."""

    world: str
    stream: kept.Stream
    options: ReadOptions
    replacing: Replacing = "nothing"
    layout: str | None = None
    zones: Source | None = None
    stance: Stance | None = None

    def __post_init__(self) -> None:
        _check_name(self.world, "--world")
        if self.stream.source == "interactions":
            _check_name(self.stream.activity, "--activity")
        if self.stance is not None:
            check_stance(self.stance)

    def load(self, sources: Sources, dry_run: bool) -> pd.DataFrame:
        with self._read(sources) as new:
            if dry_run:
                if period := new.trace.period:
                    log.info("Would load %s rows, from %s.", f"{new.trace.rows_kept:,}", period)
                return pd.DataFrame(map(_understood, new.trace.files))
            with changing(connect(), self.world) as job:
                done = keep(job, new)
                build_pending(job)
                world = World(job.database, self.world)
                recovered = [a.name for a in world.activities.values() if a.has_sessions]
                _tell_stances(world, recovered if self.stream == kept.PRESENCE else done.activities)
                return _summary(world, self.stream, new.trace, done)

    def keep(self, sources: Sources) -> tuple[Trace, Kept]:
        """The first half of a load. One `build` then does the second half of any number."""
        with self._read(sources) as new, changing(connect(), self.world) as job:
            return new.trace, keep(job, new)

    def build(self) -> None:
        with changing(connect(), self.world) as job:
            build_pending(job)

    @contextmanager
    def _read(self, sources: Sources) -> Iterator[NewLoad]:
        zones = None if self.zones is None else read_zones(self.zones, self.options.encoding)
        with KINDS[self.stream.source].read(sources, self.options, self.layout) as trace:
            for warning in trace.warnings:
                log.warning(warning)
            if trace.rejects:
                log.warning("Bad rows were skipped and saved in %s.", trace.rejects)
            timezone = self.options.timezone
            yield NewLoad(self.stream, trace, timezone, self.replacing, zones, self.stance)


def _check_name(name: str, flag: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > limits.FIELD_LENGTH:
        raise UsageError(f"{flag} needs a name of 1 to {limits.FIELD_LENGTH} printable characters.")


def _tell_stances(world: World, activities: list[str]) -> None:
    by_stance: dict[str, list[str]] = {}
    for name in activities:
        if activity := world.activities.get(name):
            by_stance.setdefault("hostile" if activity.hostile else "friendly", []).append(
                repr(name)
            )
    if by_stance:
        said = "; ".join(f"{stance} for {', '.join(names)}" for stance, names in by_stance.items())
        log.info("Stance: %s. `guildgraph activities set NAME --stance` changes it.", said)


def _understood(file: FileReading) -> dict[str, object]:
    return {
        "file": file.name,
        "format": file.format,
        "rows": file.rows,
        "columns": ", ".join(f"{ours}={theirs}" for ours, theirs in file.columns.items()),
        "ignored": ", ".join(file.ignored),
        "notes": "; ".join(file.notes),
    }


def _summary(world: World, stream: kept.Stream, trace: Trace, done: Kept) -> pd.DataFrame:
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
        "days_changed": done.days_changed,
        "start": period.start if period else FOREVER,
        "end": period.end if period else FOREVER,
        "sweep_interval": spell_duration(interval) if interval else None,
        "gaps": len(gaps),
        "load": done.load,
    }
    return with_datetimes(pd.DataFrame([summary]), "start", "end")
