"""The one way in which an analysis is read, computed, stored and masked."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd

from ..cypher.jobs import Job, results_job
from ..cypher.results import Record, ResultWriter, read_records, read_tables
from ..model import progress
from ..model.errors import NoDataError
from ..model.results import Result
from ..model.roles import with_role_types
from ..model.time import UNDATED, Moment, Period, iso
from ..model.words import span
from .analyses.analysis import Analysis, O
from .pseudonyms import id_mask
from .reading.dataset import Dataset
from .reading.world import World, reading
from .staleness import provenance, result_status

log = logging.getLogger("guildgraph")

Write = Callable[[Job], None]


@contextmanager
def asking(
    kind: type[O],
    *,
    world: str = "default",
    end: Moment | None = None,
    writes: bool = False,
    **given: Any,
) -> Iterator[tuple[Dataset, O]]:
    """A call's arguments as checked options, and the data that they ask about."""
    options = kind(**given)
    asked = options.period(end)
    with reading(world, writes=writes) as source:
        yield Dataset(source, asked), options


def answer(
    analysis: Analysis[Any], *, store: bool | None = None, pseudonyms: bool = False, **given: Any
) -> Result:
    """One question. Unless `store` says otherwise, it is stored if it reaches the data's end."""
    may_store = given.get("end") is None if store is None else store
    with asking(analysis.options, writes=may_store, **given) as (data, options):
        result = run(analysis, data, options, store=data.reaches_end if store is None else store)
    is_past = store is None and not data.reaches_end
    log_period(result.provenance.period, is_past * " The data goes on, so it is not stored.")
    if analysis.caution:
        log.info(analysis.caution)
    return id_mask(data.world, pseudonyms).result(result, ranked=analysis.ranked)


def log_period(period: Period, remark: str = "") -> None:
    if period.start > UNDATED and period.seconds:
        log.info("This covers %s.%s", span(period), remark)


def run(analysis: Analysis[O], data: Dataset, options: O, *, store: bool) -> Result:
    result, write = compute(analysis, data, options)
    if store:
        with storing(data.world) as job:
            write(job)
    return result


def compute(analysis: Analysis[O], data: Dataset, options: O) -> tuple[Result, Write]:
    """The result, and the work that stores it."""
    data, world = analysis.scope(data, options), data.world
    check_needs(analysis, data, options)
    period = analysis.period(data, options)
    today = provenance(analysis, world, options.changed())
    made = replace(today, period=period, reaches_end=data.reaches_end)
    with progress.task(f"Working out {analysis.name}"):
        computed = analysis.compute(data, options)

    def typed(name: str, table: pd.DataFrame) -> pd.DataFrame:
        return with_role_types(table, analysis.tables[name])

    def later(name: str, make: Callable[[], pd.DataFrame]) -> Callable[[], pd.DataFrame]:
        return lambda: typed(name, make())

    raw = {name: x for name, x in computed.items() if isinstance(x, pd.DataFrame)}
    on_demand = {
        name: later(name, x) for name, x in computed.items() if not isinstance(x, pd.DataFrame)
    }
    tables = {name: typed(name, table) for name, table in raw.items()}

    def write(job: Job) -> None:
        analysis.store(ResultWriter(job, analysis.name, made, tables), raw, options)

    return Result(analysis.name, made, tables, analysis.tables, on_demand), write


@contextmanager
def storing(world: World) -> Iterator[Job]:
    with results_job(world.database, world.name) as job:
        world.check_unchanged()
        yield job


def check_needs(analysis: Analysis[O], data: Dataset, options: O) -> None:
    for need in analysis.needs:
        need(data, options)


def read_result(
    world: World, analysis: Analysis[Any], record: Record | None = None
) -> Result | None:
    """The stored one, whether or not it is fresh."""
    record = record or read_records(world.database, world.name).get(analysis.name)
    if not (record and (stored := read_tables(world.database, world.name, record))):
        return None
    tables = {name: with_role_types(stored[name], analysis.tables[name]) for name in stored}
    return Result(analysis.name, record.provenance, tables, analysis.tables)


def current(analysis: Analysis[Any], data: Dataset, **given: Any) -> Result | None:
    """For a page: the stored result if it answers this very question, or else a new one that is
    not stored. None if the data cannot support it."""
    if data.asked.start > UNDATED and hasattr(analysis.options, "start"):
        given |= {"start": iso(data.asked.start)}
    world, options = data.world, analysis.options(**given)
    record = read_records(world.database, world.name).get(analysis.name)
    if record and data.reaches_end and record.provenance.options == options.changed():
        state = result_status(analysis, world, record).state
        if state == "unavailable":
            return None
        if state == "fresh" and (stored := read_result(world, analysis, record)):
            return stored
    try:
        return None if analysis.name in data.failures else run(analysis, data, options, store=False)
    except NoDataError:
        return None
