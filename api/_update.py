"""Keeping every answer current."""

import logging
import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from ..engine.analyses import ANALYSES
from ..engine.connection import connect
from ..engine.ingest.loading import check_name
from ..engine.ingest.sources import Delivery, load_each, not_loaded
from ..engine.parallel import run_all
from ..engine.precompile import compiling_ahead
from ..engine.project import FILE, Project
from ..engine.project import find_project as find_project
from ..engine.reading.dataset import Dataset
from ..engine.reading.world import Names, World, listed
from ..engine.staleness import COMMUNITIES
from ..engine.survey import project_text, survey
from ..engine.update import Update, refresh_elsewhere
from ..model.errors import BusyError, InputError, NoDataError
from ..model.files import atomic_write
from ..model.frames import TEXT
from ..model.results import State, Status
from ..model.time import UNDATED
from ..model.words import counted

log = logging.getLogger("guildgraph")

ProjectPath = str | os.PathLike[str] | None
"""A project file or its folder. By default it is the current folder's."""

FILES = "files"


def init(
    folder: str | os.PathLike[str], *, world: str | None = None, overwrite: bool = False
) -> pd.DataFrame:
    """Write `guildgraph.toml` in the current folder, for the exports in `folder`. Loads nothing.

    The world is named after the folder by default. Returns what was understood of each source.
    """
    root = Path(folder).expanduser()
    check_name(world := root.resolve().name if world is None else world, "--world")
    if Path(FILE).exists() and not overwrite:
        raise InputError(f"{FILE} exists. Edit it, or give --overwrite.")
    found = survey(root)
    with atomic_write(FILE) as part:
        part.write_text(project_text(world, found), "utf-8")
    rows = [{"path": str(x.path), "files": len(x.files), **x.keys} for x in found]
    return pd.DataFrame(rows, columns=["path", "files", "kind", "layout", "activity", "stance"])


def update(
    project: ProjectPath | Sequence[ProjectPath] = None,
    *,
    world: Names = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Load the project's new and changed files, make every result fresh, and write the outputs.

    A `world` without a project has only its results renewed. Returns what `status` then does. What
    failed is logged, and is still `stale` or `missing` there.

    Several projects or worlds get a column `world`. With the address of a Dask `scheduler`, their
    results are worked out on that cluster.
    """
    paths = [project] if isinstance(project, str | os.PathLike | None) else list(project) or [None]
    worlds: Sequence[str | None] = listed(world) or [None]
    projects = [find_project(path, name) for path in paths for name in worlds]
    if len(projects) == 1 and not scheduler:
        return update_project(
            projects[0], *not_loaded(projects[0].world, projects[0].sources, writes=True)
        )

    files = [load_waiting(x.world, *not_loaded(x.world, x.sources, writes=True)) for x in projects]
    if scheduler:
        tasks = [(connect().settings, each) for each in projects]
        run_all("Updating on the cluster", refresh_elsewhere, tasks, scheduler=scheduler)
    tables = []
    for each, failures in zip(projects, files, strict=True):
        try:
            tables.append(_refresh(each, failures))
        except (BusyError, NoDataError) as error:
            log.error("%s", error)
            tables.append(_table(each, failures, _all("stale", str(error))))
    found = pd.concat(tables, keys=[each.world for each in projects], names=["world"])
    return found.reset_index("world").reset_index(drop=True)


def status(project: ProjectPath = None, *, world: str | None = None) -> pd.DataFrame:
    """Each `result` with its `state`, its `period`, and the `reason` if it is not fresh.

    A state is `fresh`, `stale`, `missing`, or `unavailable` if the data cannot support the result.
    The row `files` is stale while the project has files that are not loaded.
    """
    found = find_project(project, world)
    waiting, failures = not_loaded(found.world, found.sources)
    if waiting:
        failures.append(f"{_count(waiting)} not loaded yet, such as {waiting[0].files[0]}.")
    try:
        results = Update(found, World(connect(), found.world)).statuses()
    except BusyError as error:
        results, failures = _all("stale", str(error)), [str(error), *failures]
    except NoDataError:
        if not found.sources:
            raise
        results = _all("missing", "Nothing is loaded yet.")
    if waiting:
        reason = "There are files to load."
        results = [
            Status(x.result, "stale", x.period, reason) if x.state == "fresh" else x
            for x in results
        ]
    return _table(found, failures, results)


def update_project(
    project: Project, waiting: Sequence[Delivery], failures: list[str]
) -> pd.DataFrame:
    with compiling_ahead() if waiting else nullcontext():
        return _refresh(project, load_waiting(project.world, waiting, failures))


def load_waiting(world: str, waiting: Sequence[Delivery], failures: list[str]) -> list[str]:
    """Returns the `failures` to list files, and those to load them."""
    for failure in failures:
        log.error(failure)
    refused = load_each(world, waiting)
    if loaded := [each for each in waiting if each.name not in refused]:
        log.info("Loaded %s into world %r.", _count(loaded), world)
    return [*failures, *refused.values()]


def _refresh(project: Project, failures: list[str]) -> pd.DataFrame:
    steps = Update(project, World(connect(), project.world))
    steps.refresh()
    steps.refresh_report(_write_report)
    return _table(project, failures, steps.statuses())


def _write_report(data: Dataset, out: Path, *, seed: int, pseudonyms: bool) -> None:
    from ._report import write_report  # It loads all the mathematics, which a quiet night does not.

    write_report(data, out, seed=seed, pseudonyms=pseudonyms)


def _count(deliveries: Sequence[Delivery]) -> str:
    return counted(sum(len(each.files) for each in deliveries), "file")


def _all(state: State, reason: str) -> list[Status]:
    return [Status(name, state, reason=reason) for name in (COMMUNITIES, *ANALYSES)]


def _table(project: Project, failures: Sequence[str], results: list[Status]) -> pd.DataFrame:
    files = Status(FILES, "stale" if failures else "fresh", reason=" ".join(failures[:3]) or None)
    rows = [
        (
            x.result,
            x.state,
            str(x.period) if x.period and x.period.start > UNDATED else None,
            x.reason,
        )
        for x in [*([files] if project.sources else []), *results]
    ]
    return pd.DataFrame(rows, columns=["result", "state", "period", "reason"], dtype=TEXT)
