"""Telling when a file that has arrived is complete."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from .sources import Delivery

_LINES = (".csv", ".tsv", ".txt", ".jsonl")
_MID_LINE_FACTOR = 12


class Arrivals:
    """A file is complete once its size and time have not changed for `settle` seconds.

    Text that stops in mid-line may be a writer's pause, and its cut row could read as a good one,
    so it waits twelve times as long.
    """

    def __init__(self, settle: float) -> None:
        self._settle = settle
        self._handled: set[tuple[str, str]] = set()
        self._failures: list[str] = []
        self.waiting: dict[tuple[str, str], float] = {}
        """Since when each name has had its version."""

    def complete(self, not_loaded: Sequence[Delivery], now: float) -> list[Delivery]:
        new = {
            (x.name, x.version): x for x in not_loaded if (x.name, x.version) not in self._handled
        }
        self.waiting = {key: self.waiting.get(key, now) for key in new}
        return [each for key, each in new.items() if now - self.waiting[key] >= self._wait(each)]

    def mark_handled(self, deliveries: Sequence[Delivery]) -> None:
        """So that one that was refused is left until it changes."""
        for each in deliveries:
            self._handled.add((each.name, each.version))
            del self.waiting[each.name, each.version]

    def new(self, failures: list[str]) -> list[str]:
        """Those that the last look did not meet."""
        before, self._failures = self._failures, failures
        return [each for each in failures if each not in before]

    def _wait(self, delivery: Delivery) -> float:
        return self._settle * (_MID_LINE_FACTOR if any(map(_mid_line, delivery.files)) else 1)


def _mid_line(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:  # A file may be moved away at any moment.
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        return path.suffix.lower() in _LINES and file.read() not in (b"\n", b"\r", b"")
    return False
