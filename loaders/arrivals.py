"""Telling when a file in a folder is complete."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from .files.exports import bookkeeping, export_of
from .files.rejects import SUFFIX as REJECTS

_LINES = (".csv", ".tsv", ".txt", ".jsonl")
_MID_LINE_FACTOR = 12

_Version = tuple[int, int]


class Arrivals:
    """A file is complete once its size and time have not changed for `settle` seconds.

    Text that stops in mid-line may be a writer's pause, and its cut row could read as a good one,
    so it waits twelve times as long.
    """

    def __init__(self, folder: Path, settle: float) -> None:
        self._folder = folder
        self._settle = settle
        self._handled: dict[Path, _Version] = {}
        self.waiting: dict[Path, tuple[_Version, float]] = {}
        """New or changed files, with the version that each has had since when."""

    def complete(self, now: float) -> list[Path]:
        """Look at the folder, and return the complete files not yet handled, oldest first."""
        before, self.waiting = self.waiting, {}
        complete = []
        for path in filter(self._is_data, self._folder.rglob("*")):
            # A file may be moved away at any moment.
            with suppress(OSError):
                status = path.stat()
                version = (status.st_mtime_ns, status.st_size)
                if self._handled.get(path) == version:
                    continue
                since = before[path][1] if path in before and before[path][0] == version else now
                self.waiting[path] = (version, since)
                if now - since >= self._settle * (_MID_LINE_FACTOR if _mid_line(path) else 1):
                    complete.append(path)
        return sorted(complete, key=lambda path: (self.waiting[path][0], path))

    def loads(self, complete: list[Path]) -> list[list[Path]]:
        """These files as loads: each alone or, so that they add up, with all the complete parts
        of its export in its folder."""
        folders = {path.parent for path in complete}
        earlier = [
            path
            for path in self._handled.keys() - self.waiting.keys()
            if path.parent in folders and path.exists()
        ]
        loads: defaultdict[object, list[Path]] = defaultdict(list)
        for path in [*complete, *earlier]:
            key = (path.parent, export_of(path, self._folder) or path)
            if path in self.waiting or key in loads:
                loads[key].append(path)
        return [sorted(paths) for paths in loads.values()]

    def mark_handled(self, paths: list[Path]) -> None:
        for path in paths:
            self._handled[path] = self.waiting.pop(path)[0]

    def _is_data(self, path: Path) -> bool:
        within = [path, *path.parents][: len(path.relative_to(self._folder).parts)]
        hidden = any(map(bookkeeping, within))
        return not hidden and not path.name.lower().endswith(REJECTS) and path.is_file()


def _mid_line(path: Path) -> bool:
    if path.suffix.lower() not in _LINES:
        return False
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        return file.read() not in (b"\n", b"\r", b"")
