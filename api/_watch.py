"""Loading files as they arrive."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

import pandas as pd

from ..engine.connection import connect
from ..engine.ingest.arrivals import Arrivals
from ..engine.ingest.sources import Delivery, Source, not_loaded
from ..engine.options import DetectOptions
from ..engine.project import FILE, Project, find_project
from ..engine.reading.world import World
from ..engine.update import Update
from ..model.errors import BusyError, DatabaseError, InputError, NoDataError, UsageError
from ..model.time import Duration, parse_duration
from ._run import LoadAndDetect, split
from ._update import load_waiting, update_project

log = logging.getLogger("guildgraph")

_POLL_SECONDS = 1
_RETRY_SECONDS = 5


def watch(
    folder: str | Path | None = None,
    *,
    world: str | None = None,
    settle: Duration = "5s",
    once: bool = False,
    **options: Unpack[LoadAndDetect],
) -> Iterator[pd.DataFrame]:
    """Repeat `update` whenever files have arrived and stood unchanged for `settle`.

    Given a `folder`, it needs no project file: it loads that folder's files, advances only the
    communities, and yields each detection's summary. `kind` is then `presence`, unless `activity`
    or `layout` implies another.

    A bad file is logged and left until it changes; a busy world or a server that is down is waited
    for. With `once`, it ends when nothing new is left.
    """
    project = _of_folder(Path(folder), world, options) if folder else find_project(None, world)
    if not project.sources or (not folder and any(split(options))):
        raise UsageError(f"Name a folder to watch, or set the options in {FILE} and give none.")
    arrivals, needs_update = Arrivals(parse_duration(settle, "--settle")), True
    log.info("Watching %s.", ", ".join(str(each.path) for each in project.sources))
    while True:
        try:
            waiting, failures = not_loaded(project.world, project.sources, writes=needs_update)
            complete = arrivals.complete(waiting, time.monotonic())
            failures = arrivals.new(failures)
            if complete or failures or (needs_update and not arrivals.waiting):
                needs_update = True
                table = (_detect if folder else update_project)(project, complete, failures)
                arrivals.mark_handled(complete)
                needs_update = False
                yield from [table] if len(table) else []
        except (BusyError, DatabaseError) as error:
            if once:
                raise
            log.warning("%s Retrying.", error)
            time.sleep(_RETRY_SECONDS)
        except NoDataError as error:
            log.warning("Nothing to update yet: %s", error)
            arrivals.mark_handled(complete)
            needs_update = False
        if once and not arrivals.waiting:
            return
        time.sleep(_POLL_SECONDS)


def _of_folder(folder: Path, world: str | None, options: LoadAndDetect) -> Project:
    keys, tracking = split(options)
    implied = "interactions" if "activity" in keys else "roster" if "layout" in keys else "presence"
    project = Project(
        world or "default", [Source(folder.resolve(), {"kind": implied} | keys)], tracking
    )
    project.sources[0].loader(project.world)
    DetectOptions(**tracking)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    return project


def _detect(project: Project, complete: list[Delivery], failures: list[str]) -> pd.DataFrame:
    load_waiting(project.world, complete, failures)
    if project.sources[0].keys["kind"] in ("roster", "players"):
        return pd.DataFrame()
    return Update(project, World(connect(), project.world)).detect()
