"""Keeping every answer current."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from ..engine.analyses import ANALYSES
from ..engine.connection import connect
from ..engine.ingest.loading import check_name
from ..engine.ingest.sources import Delivery, load_each, not_loaded
from ..engine.precompile import compiling_ahead
from ..engine.project import FILE, Project
from ..engine.project import find_project as find_project
from ..engine.reading.dataset import Dataset
from ..engine.reading.world import World
from ..engine.staleness import COMMUNITIES
from ..engine.survey import project_text, survey
from ..engine.update import Update
from ..model.errors import BusyError, InputError, NoDataError
from ..model.files import atomic_write
from ..model.frames import TEXT
from ..model.progress import without_notices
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


def update(project: ProjectPath = None, *, world: str | None = None) -> pd.DataFrame:
    """Load the project's new and changed files, make every result fresh, and write the outputs.

    A `world` without a project has only its results renewed. Returns what `status` then does. What
    failed is logged, and is still `stale` or `missing` there.
    """
    found = find_project(project, world)
    return update_project(found, *not_loaded(found.world, found.sources, writes=True))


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
        with without_notices():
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
    for failure in failures:
        log.error(failure)
    with compiling_ahead("propagation", prediction=True) if waiting else nullcontext():
        refused = load_waiting(project.world, waiting)
        steps = Update(project, World(connect(), project.world))
        with without_notices():
            steps.refresh_communities()
    with without_notices():
        steps.refresh_analyses()
        steps.refresh_report(_write_report)
        return _table(project, [*failures, *refused.values()], steps.statuses())


def load_waiting(world: str, waiting: Sequence[Delivery]) -> Mapping[str, str]:
    refused = load_each(world, waiting)
    if loaded := [each for each in waiting if each.name not in refused]:
        log.info("Loaded %s into world %r.", _count(loaded), world)
    return refused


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
