"""Writing a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: str | os.PathLike[str], mode: int | None = None) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if the block ends.

    It has the permissions `mode`, or else those of the file that it replaces.
    """
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # A device or a pipe holds nothing to lose, and must not be replaced.
        return
    target = Path(path).resolve()
    part = target.with_name(f"{target.name}.part")  # The next write clears what a kill leaves.
    if mode is None and target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    try:
        part.touch(0o666 if mode is None else 0o600)
        yield part
        with part.open("rb+") as file:
            os.fsync(file.fileno())
        if mode is not None:
            part.chmod(mode)
        part.replace(target)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(part)):
            raise
        raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
    finally:
        part.unlink(missing_ok=True)
