"""File handling that a kill, a second process or a full disk cannot leave in a bad state."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...model import progress
from ...model.errors import DatabaseError
from ...model.files import atomic_write

MIN_FREE_BYTES = 50_000_000
"""With less free space than this, a disk counts as full."""


def is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < MIN_FREE_BYTES


def check_space(folder: Path, needed: int = 0) -> None:
    free, needed = shutil.disk_usage(folder).free, needed + MIN_FREE_BYTES
    if free < needed:
        raise DatabaseError(
            f"The disk that holds {folder} is too full: {free // 10**6:,} MB are free, and this "
            f"needs about {needed // 10**6:,} MB. Free some space, and run the command again."
        )


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Lock a folder against other processes. The lock ends with its process."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / "lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            with progress.task("Waiting for another guildgraph command"):
                lock.acquire()
        yield
    except OSError as error:
        place = error.filename or folder
        raise DatabaseError(f"Cannot use {place}: {error.strerror or error}.") from error
    finally:
        lock.release()


def write_whole(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Write a file whole or not at all. By default only the user can read it."""
    with atomic_write(path, mode) as part:
        part.write_bytes(content)
