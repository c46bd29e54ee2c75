"""Getting the mathematics ready while a job waits for Neo4j."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from threading import Thread


@contextmanager
def compiling_ahead(method: str = "propagation") -> Iterator[None]:
    """Numba keeps what it compiles on disk, so the job finds it ready. That takes a process, since
    compiling holds the interpreter, and a thread could not be stopped if the job fails."""
    if _is_compiled():
        Thread(target=import_mathematics).start()
        yield
        return
    command = [sys.executable, "-P", "-m", __name__, method]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.terminate()


def import_mathematics() -> None:
    """Threads that each do this first cannot enter a cycle of imports from two sides."""
    for name in ("numba", "scipy.stats"):
        import_module(name)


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
