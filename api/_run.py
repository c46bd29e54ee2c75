"""The whole job in one call: load, detect and report."""

import os
from typing import Unpack

import pandas as pd

from ..loaders.files.options import Source
from ..loaders.kinds import Sources
from ..model.time import Duration, Moment, Period
from ._detect import check_options, detect
from ._internal.precompile import compiling_ahead
from ._load import Reading, load_presence
from ._report import report


def run(
    sources: Sources,
    *,
    world: str = "default",
    out: str | os.PathLike[str] = "report.html",
    zones: Source | None = None,
    window: Duration = "7d",
    step: Duration | None = None,
    method: str = "propagation",
    start: Moment | None = None,
    end: Moment | None = None,
    seed: int = 0,
    pseudonyms: bool = False,
    **reading: Unpack[Reading],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Load presence, detect communities and write the report to `out`.

    Returns the summaries of the load and of the detection.
    """
    # A mistyped option should not have to wait for the load.
    check_options(window, step, method)
    Period.parse(start, end)
    with compiling_ahead(method, prediction=True):
        loaded = load_presence(sources, world=world, zones=zones, **reading)
        found = detect(
            world=world, window=window, step=step, method=method, start=start, end=end, seed=seed
        )
    report(out, world=world, start=start, end=end, seed=seed, pseudonyms=pseudonyms)
    return loaded, found
