"""Progress of long work. The library announces it, and only the command line shows it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


def _silent(description: str, total: int | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda steps: None)


_display: Display = _silent


def show_with(display: Display) -> None:
    global _display
    _display = display


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce work: `with task("Reading", len(files)) as advance: ... advance(1)`."""
    return _display(description, total)
