"""Loading a folder's files as they arrive."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

import pandas as pd

from ..analytics.communities.options import DetectionOptions
from ..engine.ingest.loading import Loader, NoGuild
from ..loaders.arrivals import Arrivals
from ..loaders.files.options import ReadOptions
from ..model.errors import BusyError, DatabaseError, GuildgraphError, InputError, UsageError
from ..model.stance import Stance
from ..model.time import Duration, parse_duration
from . import _load
from ._detect import detect, window_lengths

log = logging.getLogger("guildgraph")

_LOOK_SECONDS = 1
_RETRY_SECONDS = 5


def watch(
    folder: str | Path,
    *,
    kind: str | None = None,
    world: str = "default",
    activity: str | None = None,
    layout: str | None = None,
    zones: Path | None = None,
    no_guild: NoGuild = None,
    stance: Stance | None = None,
    window: Duration = "7d",
    step: Duration | None = None,
    method: str = "propagation",
    resolution: float | None = None,
    max_size: int | None = None,
    seed: int = 0,
    settle: Duration = "5s",
    once: bool = False,
    **reading: Unpack[_load.Reading],
) -> Iterator[pd.DataFrame]:
    """Load files of one kind once they have not changed for `settle`, and advance the communities.

    `kind` is `presence`, unless `activity` or `layout` implies another. Yields each detection's
    summary. Each file is a load of its own, and a changed file corrects its earlier version. A bad
    file is logged and left until it changes; a busy world or a server that is down is waited for.
    With `once`, it ends when the folder holds nothing new.
    """
    kind = kind or ("interactions" if activity else "roster" if layout else "presence")
    options = ReadOptions(**reading)
    loader = Loader(world, kind, options, "same files", layout, activity, no_guild, zones, stance)
    window_lengths(window, step)
    DetectionOptions(method, seed, resolution, max_size)
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder.")
    arrivals = Arrivals(Path(folder).resolve(), parse_duration(settle, "--settle"))
    log.info("Watching %s for %s files.", folder, kind)

    undetected = False
    while True:
        try:
            if complete := arrivals.complete(time.monotonic()):
                undetected |= kind in ("presence", "sessions", "interactions")
                for files in arrivals.loads(complete):
                    _keep_if_good(loader, files)
                loader.build()
                arrivals.mark_handled(complete)
            if undetected:
                yield detect(
                    world=world,
                    window=window,
                    step=step,
                    method=method,
                    resolution=resolution,
                    max_size=max_size,
                    seed=seed,
                )
        except (BusyError, DatabaseError) as error:
            if once:
                raise
            log.warning("%s Retrying.", error)
            time.sleep(_RETRY_SECONDS)
            continue
        except UsageError:
            raise
        except GuildgraphError as error:
            log.warning("No communities yet: %s", error)
        undetected = False
        if once and not arrivals.waiting:
            return
        time.sleep(_LOOK_SECONDS)


def _keep_if_good(loader: Loader, files: list[Path]) -> None:
    file = files[0] if len(files) == 1 else files[0].parent
    try:
        trace, done = loader.store_raw_rows(files)
    except (BusyError, DatabaseError, UsageError):
        raise
    except GuildgraphError as error:
        log.error("Skipped %s until it changes. %s", file, error)
    else:
        if done.days_changed:
            log.info("Loaded %s: kept %d of %d rows.", file, trace.rows_kept, trace.rows_read)
