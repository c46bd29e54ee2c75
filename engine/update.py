"""Making a world's results fresh, and saying which are."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ..cypher.database import connect
from ..cypher.results import Record, ResultWriter, read_records
from ..cypher.runs import read_runs
from ..cypher.settings import Settings
from ..model import VERSION, progress
from ..model.errors import BusyError, GuildgraphError, NoDataError, ServerDownError
from ..model.progress import without_notices
from ..model.results import Provenance, Status
from ..model.time import Moment
from .analyses import analyses_of
from .analyses.analysis import Analysis
from .options import DetectOptions
from .parallel import in_threads, release_memory, stop_if_interrupted
from .precompile import import_mathematics
from .project import Project
from .reading.dataset import Dataset
from .reading.world import World, listed
from .runner import Write, check_needs, compute, storing
from .staleness import (
    COMMUNITIES,
    communities_status,
    compare,
    provenance,
    result_status,
    stamps,
)
from .together import check_together, define

log = logging.getLogger("guildgraph")

REPORT = "report"
_DUE = ("stale", "missing")
_LARGE_WORLD = 50_000
"""With more players, forecasts wait for the other analyses, to save memory."""


class Update:
    """The steps that follow the loads. One that fails does not stop the others."""

    def __init__(self, project: Project, world: World) -> None:
        self.project, self.data = project, Dataset(world)

    @property
    def world(self) -> World:
        return self.data.world

    def statuses(self) -> list[Status]:
        records = read_records(self.world.database, self.world.name)
        found = [self._of_communities()]
        found += [self._of_analysis(x, records) for x in analyses_of(records).values()]
        found += [self._of_report(records.get(REPORT))] if self.project.output.report else []
        return [replace(x, reason=self.data.failures.get(x.result, x.reason)) for x in found]

    def detect(self, end: Moment | None = None) -> pd.DataFrame:
        from .detection import detect_all, plan

        self._define_combinations()
        return detect_all(plan([self.world], self._detected(), self.project.detect, end))

    def refresh(self) -> None:
        """The communities, and every analysis."""
        with without_notices(), self._step(COMMUNITIES):
            self._define_combinations()
        self.refresh_analyses(self._refresh_communities)

    def refresh_analyses(self, detect: Callable[[], None] = lambda: None) -> None:
        """Threads compute, detect and store at once, since the last two mostly wait for Neo4j."""
        world = self.world
        records = read_records(world.database, world.name)
        analyses = analyses_of(records).values()
        of_detections = [each for each in analyses if each.reads_detections]
        due = [x for x in analyses if x not in of_detections and self._is_due(x, records)]
        forecasts = [each for each in due if each.command.startswith("forecast")]
        others = [each for each in due if each not in forecasts]
        is_large = forecasts and len(world.players) > _LARGE_WORLD
        beside = [of_detections, others] if is_large else [of_detections, forecasts, others]

        def store(name: str, write: Write) -> None:
            with self._step(name):
                write(job)
            advance(1)

        def in_turn(some: list[Analysis[Any]]) -> None:
            if some is of_detections:
                detect()
                some = [each for each in some if self._is_due(each, records)]
            for analysis in some:
                stop_if_interrupted()
                with self._step(analysis.name):
                    write = self._compute(analysis, self._options(analysis, records))
                    job.later(partial(store, analysis.name, write))
                if is_large:
                    release_memory()

        title, steps = f"Updating {world.name}", len(due + of_detections)
        with without_notices(), progress.task(title, steps) as advance, storing(world) as job:
            in_threads(in_turn, beside, len(beside))
            in_turn(forecasts if is_large else [])

    def refresh_report(self, write: Callable[..., None]) -> None:
        world, output = self.world, self.project.output
        record = read_records(world.database, world.name).get(REPORT)
        if output.report and self._of_report(record).state in _DUE:
            with without_notices(), self._step(REPORT):
                made = replace(self._report_today(), period=world.extent)
                write(self.data, output.report, seed=output.seed, pseudonyms=output.pseudonyms)
                with storing(world) as job:
                    ResultWriter(job, REPORT, made, {}).finish()

    def _define_combinations(self) -> None:
        world = define(self.world, check_together(self.project.together))
        self.data = self.data if world is self.world else Dataset(world)

    def _refresh_communities(self) -> None:
        if COMMUNITIES not in self.data.failures and self._of_communities().state in _DUE:
            with self._step(COMMUNITIES):
                import_mathematics()
                self.detect()

    def _is_due(self, analysis: Analysis[Any], records: Mapping[str, Record]) -> bool:
        wanted = self._options(analysis, records).changed()
        return result_status(analysis, self.world, records.get(analysis.name), wanted).state in _DUE

    def _compute(self, analysis: Analysis[Any], options: Any) -> Write:
        """Returns the work that stores the result, or the reason why there is none."""
        import_mathematics()
        try:
            return compute(analysis, self.data, options)[1]
        except NoDataError as error:
            today, reason = provenance(analysis, self.world, options.changed()), str(error)
            return lambda job: ResultWriter(job, analysis.name, today, {}).set_unavailable(reason)

    def _options(self, analysis: Analysis[Any], records: Mapping[str, Record]) -> Any:
        """The stored ones, unless the project sets them."""
        own = self.project.analyses.get(analysis.name, {})
        return analysis.options(**{**analysis.stored_options(records.get(analysis.name)), **own})

    def _detected(self) -> list[str]:
        """The activities that the project names, with its combinations. None stand for all."""
        named = listed(self.project.activities)
        return named and [*named, *(self.project.together or {})]

    def _of_communities(self) -> Status:
        world, together = self.world, check_together(self.project.together)
        parts = {name: [x.name for x in each.parts] for name, each in world.combinations.items()}
        if any(parts.get(name) != own for name, own in together.items()):
            return Status(
                COMMUNITIES, "stale", reason="The project file combines other activities."
            )
        try:
            chosen = world.choose(self._detected(), combined=True)
        except NoDataError as error:
            return Status(
                COMMUNITIES, "stale" if world.activities else "unavailable", reason=str(error)
            )
        stored = {name: run.asked for name, run in read_runs(world.database, world.name).items()}
        wanted = {
            x.name: DetectOptions.over(stored.get(x.name, {}), self.project.detect) for x in chosen
        }
        # An activity that ended before the first window has no communities to find.
        return communities_status(
            world,
            {
                x.name: wanted[x.name].changed()
                for x in chosen
                if x.undated or wanted[x.name].period().start < x.extent.end
            },
        )

    def _of_analysis(self, analysis: Analysis[Any], records: Mapping[str, Record]) -> Status:
        options = self._options(analysis, records)
        status = result_status(analysis, self.world, records.get(analysis.name), options.changed())
        if status.state == "missing":
            try:
                check_needs(analysis, analysis.scope(self.data, options), options)
            except NoDataError as error:
                return Status(analysis.name, "unavailable", reason=str(error))
        return status

    def _of_report(self, record: Record | None) -> Status:
        if not self.world.activities:
            return Status(REPORT, "unavailable", reason="Nobody has played together here yet.")
        exists = self.project.output.report and self.project.output.report.exists()
        return compare(REPORT, record if exists else None, self._report_today())

    def _report_today(self) -> Provenance:
        options = {name: str(value) for name, value in vars(self.project.output).items()}
        return Provenance(self.world.state.revision, VERSION, options, stamps(self.world))

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        try:
            yield
        except (BusyError, ServerDownError):
            raise
        except Exception as error:
            expected = isinstance(error, GuildgraphError | OSError)
            said = str(error) if expected else repr(error)
            self.data.failures[name] = f"It failed: {said}"
            log.error("The update of %s failed: %s", name, said, exc_info=not expected)


def refresh_elsewhere(task: tuple[Settings, Project]) -> None:
    """For a worker of a cluster, which needs the database but none of the files."""
    settings, project = task
    with suppress(GuildgraphError):  # The caller meets it again, and reports it.
        Update(project, World(connect(settings), project.world)).refresh()
