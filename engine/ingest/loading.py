"""The steps of a load: read and check the files, keep their rows, build the graph and sum up."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pandas as pd

from ...cypher import kept, loads
from ...cypher.jobs import Job
from ...cypher.local.server import LocalServer
from ...cypher.online import read_coverage
from ...cypher.settings import from_environment
from ...cypher.worlds import read_state
from ...loaders.files.options import ReadOptions, Source, Sources
from ...loaders.files.trace import FileReading, Trace
from ...loaders.groups.zones import wow_zones
from ...loaders.kinds import KINDS
from ...loaders.kinds.sessions import case_warnings
from ...loaders.kinds.zone_table import read_zones
from ...model import limits
from ...model.errors import UsageError
from ...model.stance import Stance, check_stance
from ...model.tables import with_datetimes
from ...model.time import FOREVER, spell_duration
from ..connection import connect, renew_guide
from ..reading.gaps import read_gaps
from ..reading.world import World
from .building import build_pending, ingest_job
from .earlier_loads import Replacing
from .first_load import imported_if_first
from .load_checks import check_dated_alike
from .raw_rows import Kept, NewLoad, store_raw_rows

log = logging.getLogger("guildgraph")

NoGuild = str | int | Sequence[str | int] | None
"""The guild ids that mean no guild."""


@dataclass(frozen=True)
class Loader:
    """Loads files of one kind into one world."""

    world: str
    kind: str
    options: ReadOptions
    replacing: Replacing = "nothing"
    layout: str | None = None
    activity: str | None = None
    no_guild: NoGuild = ()
    zones: Source | None = None
    stance: Stance | None = None

    def __post_init__(self) -> None:
        check_name(self.world, "--world")
        if self.kind not in KINDS:
            raise UsageError(f"--kind must be one of {', '.join(KINDS)}, not {self.kind!r}.")
        KINDS[self.kind].layout(self.layout)
        given = {"activity": self.activity, "zones": self.zones, "stance": self.stance}
        for name, value in (given | {"no_guild": self._no_guild or None}).items():
            owners = [kind.name for kind in KINDS.values() if name in kind.options]
            if value is not None and self.kind not in owners:
                flag = name.replace("_", "-")
                raise UsageError(f"--{flag} is for --kind {' or '.join(owners)} only.")
        if self.activity is not None:
            check_name(self.activity, "--activity")
        elif self.kind == "interactions":
            raise UsageError("--kind interactions needs --activity.")
        if self.stance is not None:
            check_stance(self.stance)

    @property
    def stream(self) -> kept.Stream:
        """Sessions name their activity in each row, so they share one stream."""
        named = "activity" in KINDS[self.kind].shape
        return kept.Stream(self.kind, "" if named else self.activity or "")

    @property
    def _no_guild(self) -> list[str]:
        values = [self.no_guild] if isinstance(self.no_guild, str | int) else self.no_guild
        return [str(value) for value in values or ()]

    def load(self, sources: Sources, dry_run: bool) -> pd.DataFrame:
        with self.read(sources) as new, Loading(self.world) as loading:
            if dry_run:
                return self._try(new)
            job, done = loading.store(new)
            build_pending(job)
            world = World(job.database, self.world)
            recovered = [a.name for a in world.activities.values() if a.has_sessions]
            _log_stances(world, recovered if self.stream == kept.PRESENCE else done.activities)
            others = world.activities.keys() - set(done.activities)
            for warning in case_warnings(done.activities, others):
                log.warning(warning)
            return _summary(world, self.stream, new.trace, done)

    def _try(self, new: NewLoad) -> pd.DataFrame:
        """Check what needs no earlier load, and say how each file was understood."""
        if self.stream.activity:
            check_dated_alike(self.stream, (day for day, _ in new.trace.days()))
        if self.stream == kept.PRESENCE and new.trace.rows_kept > limits.ZONE_CROWD:
            from ...loaders.groups.derive import check_crowds

            zones = new.zones
            for _, rows in new.trace.days():
                if rows["player"].nunique() > limits.ZONE_CROWD:
                    zones = _zones_in_force(self.world) if zones is None else zones
                    check_crowds(rows, zones)
        if period := new.trace.period:
            log.info("Would load %s rows, from %s.", f"{new.trace.rows_kept:,}", period)
        return pd.DataFrame(map(_understood, new.trace.files))

    @contextmanager
    def read(self, sources: Sources, *, brief: bool = False) -> Iterator[NewLoad]:
        """With `brief`, how the files were read is said only if something was left out."""
        zones = None if self.zones is None else read_zones(self.zones, self.options.encoding)
        kind = KINDS[self.kind]
        with kind.read(sources, self.options, self.layout, self.activity, self._no_guild) as trace:
            notes = (note for file in trace.files for note in file.notes)
            if not brief or any(note.startswith(("left out", "ignored")) for note in notes):
                log.info("%s", _in_a_line(self.kind, self.activity, trace.files))
            for warning in trace.warnings:
                log.warning(warning)
            if trace.rejects:
                log.warning("Bad rows were skipped and saved in %s.", trace.rejects)
            timezone = self.options.timezone
            yield NewLoad(
                self.stream, trace, timezone, self.replacing, zones, self.stance, self.activity
            )


class Loading(ExitStack):
    """One job for any number of loads. It starts with the first, which may restart the server."""

    def __init__(self, world: str) -> None:
        super().__init__()
        self._world = world
        self._job: Job | None = None

    def store(self, new: NewLoad) -> tuple[Job, Kept]:
        """The first half of a load. One `finish` does the second half of them all."""
        if self._job is None:
            database = connect(writes=True)
            new = imported_if_first(database, self._world, new)
            mark = new.imported.mark if new.imported else None
            self._job = self.enter_context(ingest_job(database, self._world, mark))
        done = store_raw_rows(self._job, new)
        if done.load == 1:
            renew_guide(self._job.database)
        return self._job, done

    def finish(self) -> None:
        """Also any earlier load that was cut short."""
        state = read_state(database := connect(), self._world)
        if state and (state.state != "ready" or kept.pending_packs(database, self._world)):
            job = self._job or self.enter_context(ingest_job(database, self._world))
            job.run("loads.reopen")
            build_pending(job)


def check_name(name: str, flag: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > limits.FIELD_LENGTH:
        raise UsageError(f"{flag} needs a name of 1 to {limits.FIELD_LENGTH} printable characters.")


def _log_stances(world: World, activities: list[str]) -> None:
    by_stance: dict[str, list[str]] = {}
    for name in activities:
        if activity := world.activities.get(name):
            by_stance.setdefault("hostile" if activity.hostile else "friendly", []).append(
                repr(name)
            )
    if by_stance:
        said = "; ".join(f"{stance} for {', '.join(names)}" for stance, names in by_stance.items())
        log.info("Stance: %s. `guildgraph activities set NAME --stance` changes it.", said)


def _zones_in_force(world: str) -> pd.DataFrame:
    """A dry run does not set up a database just to find it empty."""
    exists = from_environment() or LocalServer.default().home.data.exists()
    stored = loads.read_zones(connect(), world) if exists else None
    return wow_zones() if stored is None else stored


def _in_a_line(kind: str, activity: str | None, files: Sequence[FileReading]) -> str:
    first = files[0]
    columns = [
        ours if ours == theirs else f"{ours}={theirs}" for ours, theirs in first.columns.items()
    ]
    ignored = list(dict.fromkeys(name for file in files for name in file.ignored))
    # A file's last note is its period, which the summary gives.
    notes = dict.fromkeys(note for file in files for note in file.notes if not note[:4].isdigit())
    parts = [
        _some(columns, 12),
        *list(notes)[:4],
        *([f"ignored {_some(ignored, 5)}"] if ignored else []),
    ]
    what = f"{kind} of {activity!r}" if activity else kind
    return f"Read {len(files):,} file(s) as {what}: {'; '.join(parts)}."


def _some(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:60] for name in names[:most]) + more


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
    # Days pass without a new friendship or roster, and the old ones hold meanwhile.
    activity = world.activities.get(stream.activity)
    lasting = stream == kept.ROSTER or (activity and activity.has_links)
    gaps = read_gaps(world, stream, period) if period and not lasting else []
    interval = None
    if period and stream == kept.PRESENCE:
        interval = read_coverage(world.database, world.name, period).interval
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
