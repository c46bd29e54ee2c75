"""The whole job in one call: a load, and then an update."""

import logging
import os
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from ..engine.connection import connect
from ..engine.ingest.loading import NoGuild
from ..engine.ingest.sources import loader_for
from ..engine.options import DetectOptions
from ..engine.precompile import compiling_ahead
from ..engine.project import Project
from ..engine.pseudonyms import without_quoted_values
from ..engine.reading.dataset import Dataset
from ..engine.reading.world import World
from ..engine.survey import survey
from ..engine.update import Update
from ..loaders.files.options import ReadOptions, Source, Sources
from ..loaders.kinds.placement import Placement, place
from ..model.errors import GuildgraphError, InputError
from ..model.progress import without_notices
from ..model.stance import Stance
from ..model.time import Moment
from ..model.words import counted, listed
from ._arguments import Tracking
from ._load import Reading
from ._report import write_report

log = logging.getLogger("guildgraph")


class LoadAndDetect(Reading, Tracking, total=False):
    """Each key is an argument of a load or of `detect`."""

    kind: str | None
    activity: str | None
    layout: str | None
    zones: Source | None
    no_guild: NoGuild
    stance: Stance | None


def run(
    sources: Sources,
    *,
    world: str = "default",
    out: str | os.PathLike[str] = "report.html",
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
    **options: Unpack[LoadAndDetect],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Load files or a folder of exports, make every result fresh, and write the report to `out`.

    The columns tell the `kind` and `layout`, and the names of files and folders an `activity` that
    no column gives. `start` and `end` narrow the detection and the report. Returns the summaries of
    the loads and of the detection. Without any play, the second is empty and there is no report.
    """
    keys, tracking = split(options)
    tracking |= {} if start is None else {"start": start}
    # A mistyped option should not wait for the load.
    period = DetectOptions(**tracking).period(end)
    with (
        without_quoted_values() if pseudonyms else nullcontext(),
        compiling_ahead(tracking.get("method", "propagation")),
    ):
        loaders = [
            (loader_for(world, "nothing", **keys | asdict(how)), files)
            for files, how in _placed(sources, keys)
        ]
        loaded = pd.concat(
            [x.load(files, dry_run=False) for x, files in loaders], ignore_index=True
        )
        steps = Update(Project(world, detect=tracking), World(connect(), world))
        if not steps.world.activities:
            log.warning(_nothing_to_report(world, loaded))
            return loaded, pd.DataFrame()
        found = steps.detect(end)
    with without_notices():
        steps.refresh_analyses()
        data = steps.data if period == steps.data.asked else Dataset(steps.world, period)
        write_report(data, Path(out), seed=tracking.get("seed", 0), pseudonyms=pseudonyms)
    if failures := steps.data.failures:
        raise GuildgraphError(f"The report is written, but {listed(failures)} failed.")
    return loaded, found


def split(options: LoadAndDetect) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of the load that are given, and those of the detection."""
    tracking = {x: value for x, value in options.items() if x in Tracking.__annotations__}
    usual = vars(ReadOptions())
    keys = {x: value for x, value in options.items() if x not in tracking and value is not None}
    return {x: value for x, value in keys.items() if x not in usual or value != usual[x]}, tracking


def _nothing_to_report(world: str, loaded: pd.DataFrame) -> str:
    kinds = list(dict.fromkeys(loaded["loaded"]))
    zones = " Presence ties players only in instanced zones, which --zones names."
    return (
        f"Loaded {counted(loaded['rows_kept'].sum(), 'row')} of {listed(kinds)} into world "
        f"{world!r}, but wrote no report, as nothing there says who plays with whom."
        f"{zones if 'presence' in kinds else ''} Add sessions, interactions or presence with "
        "another `run`. `guildgraph query` already answers from what is loaded."
    )


def _placed(sources: Sources, keys: dict[str, Any]) -> list[tuple[Sources, Placement]]:
    """Folders may hold several kinds of data, unless the caller says what they hold."""
    reading = ReadOptions(**{x: keys[x] for x in keys if x in Reading.__annotations__})
    said = {name: keys.get(name) for name in ("kind", "layout", "activity")}
    said["kind"] = said["kind"] or ("presence" if "zones" in keys else None)
    paths = [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)
    folders = [Path(x) for x in paths if not isinstance(x, pd.DataFrame) and Path(x).is_dir()]
    if any(said.values()) or reading.sql or not folders or len(folders) < len(paths):
        return [(sources, place(sources, reading, **said))]
    found = [each for folder in folders for each in survey(folder, reading)]
    placed: list[tuple[Sources, Placement]] = [
        ([x.path] if x.path.is_dir() else x.files, x.how)
        for x in found
        if isinstance(x.how, Placement)
    ]
    for each in found:
        if isinstance(each.how, InputError):
            if not placed:
                raise each.how
            log.warning("Left out %s. %s", each.path, each.how)
    return placed
