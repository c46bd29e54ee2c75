"""Compiling kernels in another process while a first run waits for Neo4j.

Numba keeps what it compiles on disk, so the job finds them ready. A thread would not do: compiling
holds the interpreter, and cannot be stopped if the job fails.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def compiling_ahead(method: str = "propagation") -> Iterator[None]:
    if _is_compiled():
        yield
        return
    command = [sys.executable, "-P", "-m", __name__, method]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.terminate()


def _is_compiled() -> bool:
    """The game's kernels come last."""
    if folder := os.environ.get("NUMBA_CACHE_DIR"):
        return any(Path(folder).glob("game_*/*.nbi"))
    return any(Path(__file__).parents[1].glob("analytics/game/__pycache__/*.nbi"))


if __name__ == "__main__":
    from ..analytics.communities import tracking
    from ..analytics.game import prediction

    tracking.warm_up(sys.argv[1])
    prediction.warm_up()
