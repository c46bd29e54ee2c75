"""Compiling kernels in another process while a first run waits for Neo4j.

Numba keeps what it compiles on disk, so the job finds them ready. A thread would not do: compiling
holds the interpreter, and cannot be stopped if the job fails.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def compiling_ahead(method: str, *, prediction: bool = False) -> Iterator[None]:
    command = [sys.executable, "-P", "-m", __name__, method, *["prediction"] * prediction]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.terminate()


if __name__ == "__main__":
    from ..analytics.communities import tracking

    tracking.warm_up(sys.argv[1])
    if "prediction" in sys.argv:
        from ..analytics.game import prediction

        prediction.warm_up()
