"""Timing contenders side by side: in one process, in turn, on the same cores."""

import gc
import re
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from guildgraph.engine.parallel import release_memory

Work = Callable[[], Any]
Contender = Callable[[], Work]
"""Does any set-up, which is not timed, and returns the work to time."""


def ready(work: Callable[..., Any], *args: Any, **kwargs: Any) -> Contender:
    """A contender that needs no set-up."""
    return lambda: partial(work, *args, **kwargs)


def compare(
    contenders: Mapping[str, Contender],
    *,
    repeats: int = 5,
    quality: Callable[[Any], Mapping[str, float]] | None = None,
) -> pd.DataFrame:
    """A row for each contender, measured against the first.

    One untimed round warms everyone up and measures memory. Then all take turns, so that a slow
    spell of the machine falls on all alike. `ratio` is the median over rounds of a contender's time
    divided by the first's, between `ratio_low` and `ratio_high`. `peak_mb` is the most that the
    work added to this process. `quality` turns a result into more columns, given as medians.
    """
    peaks = {name: peak_megabytes(prepare()) for name, prepare in contenders.items()}
    rounds: dict[str, list[dict[str, float]]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, prepare in contenders.items():
            result, times = _timed(prepare())
            rounds[name].append({**times, **(quality(result) if quality else {})})

    tables = {name: pd.DataFrame(rows) for name, rows in rounds.items()}
    first = next(iter(tables.values())).seconds
    return pd.DataFrame(
        {
            "contender": name,
            **table.median().to_dict(),
            "ratio": (table.seconds / first).median(),
            "ratio_low": (table.seconds / first).min(),
            "ratio_high": (table.seconds / first).max(),
            "peak_mb": peaks[name],
        }
        for name, table in tables.items()
    )


def peak_megabytes(work: Work) -> float:
    """How far the work raises this process's resident memory. Measured on Linux only."""
    if sys.platform != "linux":
        work()
        return np.nan
    release_memory()  # Or the work would reuse freed pages unseen.
    Path("/proc/self/clear_refs").write_text("5")
    before = _high_water_kilobytes()
    work()
    return (_high_water_kilobytes() - before) / 1000


def _high_water_kilobytes() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _timed(work: Work) -> tuple[Any, dict[str, float]]:
    gc.collect()
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
