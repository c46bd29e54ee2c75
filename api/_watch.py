"""Loading a folder's files as they arrive."""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from ..loaders.arrivals import Arrivals
from ..loaders.kinds import KINDS
from ..model.errors import BusyError, DatabaseError, GuildgraphError, InputError, UsageError
from ..model.time import Duration, parse_duration
from . import _load
from ._detect import check_options, detect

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
    window: Duration = "7d",
    step: Duration | None = None,
    method: str = "propagation",
    seed: int = 0,
    settle: Duration = "5s",
    once: bool = False,
    **reading: Unpack[_load.Reading],
) -> Iterator[pd.DataFrame]:
    """Load files of one kind once they have not changed for `settle`, and advance the communities.

    `kind` is `presence`, unless `activity` or `layout` implies another. Yields each detection's
    summary. A bad file is logged and left until it changes; a busy world or a server that is down
    is waited for. With `once`, it ends when the folder holds nothing new.
    """
    kind = kind or ("interactions" if activity else "roster" if layout else "presence")
    own = _own_options(kind, activity, layout, zones)
    load = partial(getattr(_load, f"load_{kind}"), world=world, **reading, **own)
    check_options(window, step, method)
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder.")
    arrivals = Arrivals(Path(folder), parse_duration(settle, "--settle"))
    log.info("Watching %s for %s files.", folder, kind)

    undetected = False
    while True:
        try:
            if complete := arrivals.complete(time.monotonic()):
                undetected |= kind in ("presence", "sessions", "interactions")
                _load_good(complete, load)
                arrivals.mark_handled(complete)
            if undetected:
                yield detect(world=world, window=window, step=step, method=method, seed=seed)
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


def _own_options(
    kind: str, activity: str | None, layout: str | None, zones: Path | None
) -> dict[str, Any]:
    if kind not in KINDS:
        raise UsageError(f"--kind must be one of {', '.join(KINDS)}, not {kind!r}.")
    if kind == "interactions" and not activity:
        raise UsageError("--kind interactions needs --activity.")
    options = {"activity": activity, "layout": layout, "zones": zones}
    for name, owner in zip(options, ("interactions", "roster", "presence"), strict=True):
        if options[name] and kind != owner:
            raise UsageError(f"--{name} is for --kind {owner} only.")
    return {name: value for name, value in options.items() if value}


def _load_good(files: list[Path], load: Callable[[list[Path]], pd.DataFrame]) -> None:
    """Load the files together or, if one is bad, in halves until it stands alone."""
    try:
        summary = load(files).iloc[0]
    except (BusyError, DatabaseError, UsageError):
        raise
    except GuildgraphError as error:
        if len(files) == 1:
            log.error("Skipped %s until it changes. %s", files[0], error)
            return
        _load_good(files[: len(files) // 2], load)
        _load_good(files[len(files) // 2 :], load)
    else:
        what = files[0] if len(files) == 1 else f"{len(files)} files"
        log.info("Loaded %s: kept %d of %d rows.", what, summary["rows_kept"], summary["rows_read"])
