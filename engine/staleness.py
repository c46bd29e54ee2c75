"""The one notion of fresh, stale and missing: a stored provenance beside today's."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

from ..cypher.results import Record, read_records
from ..cypher.runs import Run, read_runs
from ..cypher.worlds import span
from ..model import RESULTS_VERSION
from ..model.results import Provenance, Status, Statuses
from ..model.time import UNDATED, Period, iso
from ..model.words import listed
from .analyses import ANALYSES, analyses_of
from .analyses.analysis import Analysis
from .reading.world import World

log = logging.getLogger("guildgraph")

COMMUNITIES = "communities"

_CUT_SHORT = "It was cut short."
_NEW_VERSION = "Another version of guildgraph made it."
_NEW_OPTIONS = "The project file sets other options."
_ENDS_EARLY = "It ends before the data does."


def statuses(world: World, names: Collection[str] = (COMMUNITIES, *ANALYSES)) -> Statuses:
    """Of these results, as they are stored."""
    records = read_records(world.database, world.name) if names else {}
    return {
        name: communities_status(world)
        if name == COMMUNITIES
        else result_status(ANALYSES[name], world, records.get(name))
        for name in names
    }


def stamps(world: World) -> str:
    """It changes whenever an analysis or a detection is stored."""
    records, runs = read_records(world.database, world.name), read_runs(world.database, world.name)
    names = (name for name in analyses_of(records) if name in records)
    stored = [f"{records[x].stamp} {records[x].finished}" for x in names]
    return " ".join([*stored, *(f"{run.revision} {run.finished}" for run in runs.values())])


def made_by(command: str) -> list[str]:
    """The results that a command or a group of commands stores."""
    commands = {COMMUNITIES: "detect"} | {name: each.command for name, each in ANALYSES.items()}
    return [x for x, own in commands.items() if f"guildgraph {own} ".startswith(f"{command} ")]


def result_status(
    analysis: Analysis[Any],
    world: World,
    record: Record | None,
    options: Mapping[str, Any] | None = None,
) -> Status:
    """`options` are those that it is wanted with, if not its own."""
    wanted = record.provenance.options if record and options is None else options or {}
    return compare(analysis.name, record, provenance(analysis, world, wanted))


def provenance(analysis: Analysis[Any], world: World, options: Mapping[str, Any]) -> Provenance:
    """That of a result made now, but for its period."""
    runs = read_runs(world.database, world.name) if analysis.reads_detections else {}
    inputs = " ".join(run.revision for run in runs.values() if run.finished)
    return Provenance(world.state.revision, analysis.full_version, options, inputs)


def compare(name: str, record: Record | None, today: Provenance) -> Status:
    if record is None:
        return Status(name, "missing")
    made = record.provenance
    reason = _first(
        (not record.finished, _CUT_SHORT),
        (made.revision != today.revision, "The data has changed since."),
        (made.version != today.version, _NEW_VERSION),
        (made.options != today.options, _NEW_OPTIONS),
        (made.inputs != today.inputs, "What it was made from has changed since."),
        (not made.reaches_end, _ENDS_EARLY),
    )
    if record.unavailable and not reason:
        return Status(name, "unavailable", reason=record.unavailable)
    if not record.stamp:
        return Status(name, "missing")
    return Status(name, "stale" if reason else "fresh", made.period, reason)


def communities_status(
    world: World, wanted: Mapping[str, Mapping[str, Any]] | None = None
) -> Status:
    """`wanted` has each activity that should have communities, with its options."""
    runs, known = read_runs(world.database, world.name), world.activities | world.combinations
    if not runs:
        return Status(COMMUNITIES, "missing")
    wanted = wanted or {name: run.asked for name, run in runs.items() if name in known}
    reasons = (
        f"{name}: {reason}"
        for name, options in wanted.items()
        if (reason := why_stale(runs.get(name), options, known[name].extent.end))
    )
    reason = next(reasons, None)
    detected = span(Period(run.options.start, run.reached) for run in runs.values())
    period = detected and detected.clip(world.extent)
    return Status(COMMUNITIES, "stale" if reason else "fresh", period, reason)


def why_stale(run: Run | None, options: Mapping[str, Any], end: int) -> str | None:
    """Of a detection that is wanted with these options, and up to this moment."""
    if run is None:
        return "It has none yet."
    return _first(
        (not run.finished, _CUT_SHORT),
        (
            run.outdated_from is not None,
            f"The data has changed from {iso(run.outdated_from or UNDATED)}.",
        ),
        (run.options.version != RESULTS_VERSION, _NEW_VERSION),
        (run.asked != options, _NEW_OPTIONS),
        (run.reached < end, _ENDS_EARLY),
    )


def warn_if_stale(read: Statuses) -> None:
    if stale := [each for each in read.values() if each.state == "stale"]:
        log.warning(
            "What is stored of %s is stale. %s Run `guildgraph update`.",
            listed(each.result for each in stale),
            stale[0].reason,
        )


def _first(*reasons: tuple[bool, str]) -> str | None:
    return next((reason for holds, reason in reasons if holds), None)
