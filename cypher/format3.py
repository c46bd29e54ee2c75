"""The migration from format 2: results gain their provenance. Every step can be repeated."""

import json
from collections.abc import Mapping

from ..model.frames import from_arrow
from ..model.tables import Shape, table
from ..model.time import DAY, WEEK, iso, spell_duration
from . import kept
from .database import Database
from .jobs import Job
from .worlds import read_activities, read_combinations

_DETECT_DEFAULTS = {"method": "propagation", "seed": 0, "resolution": None, "max_size": None}


def waiting_worlds(database: Database) -> list[str]:
    """Those of format 1 too."""
    return [record["world"] for record in database.read("format3.worlds")]


def widen_packs(job: Job, shapes: Mapping[str, Shape]) -> None:
    """Format 1 kept fewer columns, and format 2 left its packs as they were."""
    for pack, rows in kept.read_packs(job.database, kept.all_packs(job.database, job.world)):
        shape = shapes[pack.stream.source]
        if set(rows.column_names) < shape.keys():
            parquet = kept.to_parquet(table(shape, dict(from_arrow(rows))))
            job.run("format3.set_rows", node=pack.node, rows=parquet, size=len(parquet))


def add_provenance(job: Job) -> None:
    """No result of format 2 has a version, so each is stale. It keeps the options that show."""
    job.run("format3.record_events")
    for kind, horizon in job.read("format3.results"):
        options = {} if horizon in (None, WEEK) else {"horizon": spell_duration(horizon)}
        job.run("format3.set_provenance", kind=kind, options=json.dumps(options))
    for step in ("complete_leavers", "complete_guilds", "clear_former_teams"):
        job.repeat(f"format3.{step}")
    _record_detection_options(job)


def finish(job: Job) -> None:
    job.run("format3.finish_world")


def _record_detection_options(job: Job) -> None:
    loaded = read_activities(job.database, job.world)
    known = loaded | read_combinations(job.database, job.world, loaded)
    for (run,) in job.read("format3.runs"):
        asked = {name: run[name] for name, usual in _DETECT_DEFAULTS.items() if run[name] != usual}
        start, length, step = run["start"], run["window_seconds"], run["step_seconds"]
        first = known[run["activity"]].extent.start if run["activity"] in known else start
        if length == step == run["reached"] - start and (start % step or not start):
            asked |= {"window": "all"}
        else:
            first -= first % step
            asked |= {} if length == WEEK else {"window": spell_duration(length)}
            asked |= {} if step == min(length, DAY) else {"step": spell_duration(step)}
        # Earlier rows that were loaded later also leave a run that starts after the data.
        if start != first and (run["outdated_from"] or start) >= start:
            asked |= {"start": iso(start)}
        job.run(
            "format3.set_asked", activity=run["activity"], asked=json.dumps(asked, sort_keys=True)
        )
