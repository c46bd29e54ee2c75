"""Progress, warnings and errors, all on standard error."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock, Thread, Timer
from typing import TYPE_CHECKING

import typer

from ..model import progress
from ..model.time import MINUTE
from ..model.words import duration
from .output import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS, _LINE_SECONDS = 5, 30
_bars_in_use = Lock()


def start() -> None:
    progress.show_with(_bar if sys.stderr.isatty() else _line)
    log = logging.getLogger("guildgraph")
    log.handlers = [_NoticeHandler()]
    log.setLevel(logging.INFO)
    # The driver logs each retry and lost connection. What matters arrives as one error.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)


def notice(text: str) -> None:
    # One write, so that the lines of two threads do not mix.
    sys.stderr.write("".join(f"{printable(line)}\n" for line in text.split("\n")))


def confirm(question: str) -> None:
    """Ask before something that cannot be undone, and end the command unless the answer is yes."""
    hint = "" if sys.stdin.isatty() else " (--yes skips this question)"
    typer.confirm(printable(f"{question}{hint}?"), abort=True, err=True)


def open_in_browser(address: str) -> None:
    """At a terminal. It returns at once, since a text browser would wait for its page."""
    if sys.stdout.isatty():
        import webbrowser

        Thread(target=webbrowser.open, args=[address]).start()


class _NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "" if record.levelno == logging.INFO else f"{record.levelname.capitalize()}: "
        notice(prefix + record.getMessage())


@contextmanager
def _line(description: str, total: int | None) -> Iterator[progress.Advance]:
    """For a log: a line once the work has taken a while, and now and then one with an estimate."""
    start = last_line = time.monotonic()
    done, first = 0, Timer(_QUIET_SECONDS, notice, [f"{description}..."])

    def advance(steps: int) -> None:
        nonlocal done, last_line
        done += steps
        if total and 0 < done < total and (now := time.monotonic()) - last_line >= _LINE_SECONDS:
            last_line, left = now, (now - start) * (total - done) / done
            estimate = duration(max(round(left), MINUTE))
            notice(f"{description}: {done / total:.0%}, about {estimate} left")

    first.start()
    try:
        yield advance
    finally:
        first.cancel()


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[progress.Advance]:
    with _bars_in_use:
        bars = _bars()
        bars.start()
        task = bars.add_task(printable(description), total=total)
    try:
        yield lambda steps: bars.advance(task, steps)
    finally:
        with _bars_in_use:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()


@cache
def _bars() -> Progress:
    from rich import progress as rich
    from rich.console import Console

    return rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
        rich.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
