"""The results that the report and the explorer both show."""

import shlex
from collections.abc import Collection
from dataclasses import replace

from ..cypher import kept, worlds
from ..cypher.results import read_records
from ..engine.analyses import analyses_of
from ..engine.pseudonyms import IdMask
from ..engine.reading.dataset import Dataset
from ..engine.reading.line_ups import with_line_ups
from ..engine.reading.world import World
from ..engine.runner import current, read_result
from ..engine.staleness import result_status
from ..model.results import Result, Status, Statuses
from ..model.time import DAY, Period, to_datetime
from ..report.answers import Answer
from ..report.sections.results import VIEWS

ALWAYS = ("changes", "relations", "moves", "newcomers")
"""Those that a page works out if they are not fresh. The others wait for `update`."""


def page_statuses(world: World, period: Period) -> Statuses:
    """In the page's order. Comparisons and experiments have periods of their own."""
    records, order = read_records(world.database, world.name), list(VIEWS)
    analyses = analyses_of(records if period == Period() else ())
    names = sorted(analyses, key=lambda name: order.index(name if name in VIEWS else "compare"))
    return {name: result_status(analyses[name], world, records.get(name)) for name in names}


def is_worked_out(status: Status, period: Period, always: Collection[str] = ALWAYS) -> bool:
    """Whether a page needs more than what is stored."""
    if status.state == "unavailable":
        return False
    wanted = status.result in always
    if period == Period():
        return wanted and status.state != "fresh"
    return wanted or status.state != "missing"


def answer(status: Status, data: Dataset, mask: IdMask, *, anew: bool) -> Answer:
    """With the options of the stored result. Nothing is stored."""
    analysis, world, result = analyses_of([status.result])[status.result], data.world, None
    record = read_records(world.database, world.name).get(analysis.name)
    if anew and analysis.name not in data.failures:
        found = current(analysis, data, **analysis.stored_options(record))
        result = found and _within(found, data.asked)
        status = Status(analysis.name, "fresh" if result else "unavailable")
    elif record and record.provenance.version == analysis.full_version:
        result = read_result(world, analysis, record)
    if result and analysis.name == "teams":
        result = with_line_ups(result, world)
    result = result and mask.result(result, ranked=analysis.ranked)
    words = analysis.name.split(" ", 1)[1:]  # an experiment's name
    if result and "at" in result.provenance.options:
        words += ["--at", result.provenance.options["at"]]
    command = " ".join([analysis.command, *map(shlex.quote, words)])
    return Answer(status, command, analysis.caution, result)


def has_inferred_groups(world: World) -> bool:
    return worlds.read_extent(world.database, world.name, kept.PRESENCE) is not None


def _within(result: Result, asked: Period) -> Result | None:
    """Some analyses take no start. A last week cannot be cut, and events can."""
    if result.name == "changes" and result.provenance.period.start <= asked.start - DAY:
        return None
    if result.name not in ("moves", "events"):
        return result
    start, end = to_datetime(asked.start), to_datetime(asked.end)
    tables = {x: rows[rows["at"].between(start, end)] for x, rows in result.tables.items()}
    return replace(result.clip(asked), tables=tables)
