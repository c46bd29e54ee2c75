"""Independent pieces of work, run side by side with the results of running them in turn."""

import ctypes
import gc
import os
import platform
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event, local
from typing import TypeVar

from ..model import progress
from ..model.errors import GuildgraphError, UsageError
from ..model.progress import Advance

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread = local()


def run_all(
    title: str,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Result]:
    """`function` of each item, in order: in `jobs` threads, or on a Dask cluster.

    Threads suffice on one machine, because the kernels and the waits for Neo4j free the
    interpreter. A cluster repeats the work of a worker that dies, so it must be safe to repeat.
    """
    if jobs is not None and jobs < 1:
        raise UsageError("--jobs must be at least 1.")
    with progress.task(title, len(items)) as advance:
        if scheduler:
            return _on_cluster(function, items, scheduler, advance)
        return in_threads(function, items, min(jobs or os.cpu_count() or 1, len(items)), advance)


def in_threads(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    threads: int,
    advance: Advance = lambda _: None,
) -> list[Result]:
    if threads <= 1:
        return _counted(map(function, items), advance)
    abandoned = Event()
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_thread, "stop", abandoned))
    try:
        return _counted(pool.map(function, items), advance)
    except KeyboardInterrupt:
        abandoned.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def stop_if_interrupted() -> None:
    """Ctrl-C reaches only the main thread. Long work in other threads calls this to stop too."""
    if hasattr(_thread, "stop") and _thread.stop.is_set():
        raise KeyboardInterrupt


def release_memory() -> None:
    """Caches hold large arrays in cycles, and glibc keeps what a thread frees for that thread."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _on_cluster(
    function: Callable[[Item], Result], items: Sequence[Item], scheduler: str, advance: Advance
) -> list[Result]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UsageError("--scheduler needs guildgraph's `dask` extra to be installed.") from None
    try:
        client = Client(scheduler, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GuildgraphError(f"Cannot reach a Dask scheduler at {scheduler}.") from error
    with client:
        try:
            futures = [client.submit(function, item, pure=False) for item in items]
            return _counted((future.result() for future in futures), advance)
        except KilledWorker as error:
            raise GuildgraphError(
                "Workers kept dying on one task. Give them more memory and run the command again."
            ) from error


def _counted(results: Iterable[Result], advance: Advance) -> list[Result]:
    done = []
    for result in results:
        done.append(result)
        advance(1)
    return done
