"""Progress of long work. The library announces it, and only the command line shows it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


def _silent(description: str, total: int | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda steps: None)


_display: Display = _silent


def show_with(display: Display) -> None:
    global _display
    _display = display


@contextmanager
def hidden() -> Iterator[None]:
    """Show nothing of the work within."""
    display = _display
    show_with(_silent)
    try:
        yield
    finally:
        show_with(display)


@contextmanager
def without_notices() -> Iterator[None]:
    """Log only warnings and errors, for a command that does the work of many."""

    def is_warning(record: logging.LogRecord) -> bool:
        return record.levelno > logging.INFO

    log = logging.getLogger("guildgraph")
    log.addFilter(is_warning)
    try:
        yield
    finally:
        log.removeFilter(is_warning)


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce work: `with task("Reading", len(files)) as advance: ... advance(1)`."""
    return _display(description, total)
