"""The `guildgraph` command."""

import _thread
import atexit
import gc
import io
import os
import sys
from threading import Timer

import typer

from ..model import VERSION
from ..model.errors import GuildgraphError, UsageError
from . import (
    analyze,
    corrections,
    db,
    decisions,
    detect,
    explore,
    export,
    forecast,
    guilds,
    load,
    predict,
    query,
    run,
    show,
    status,
    update,
    worlds,
)
from .options import Group, option

app = Group("Who really plays with whom: communities and guilds from game traces, in Neo4j.")
app.command()(run.demo)
app.command()(update.init)
app.command()(update.update)
app.command()(update.status)
app.command()(run.run)
app.add_typer(load.app, name="load")
app.command()(detect.detect)
app.command()(predict.predict)
app.add_typer(predict.evaluate, name="evaluate")
analyze.app.add_typer(guilds.app)
analyze.app.add_typer(decisions.analyze)
app.add_typer(analyze.app, name="analyze")
app.add_typer(show.app, name="show")
app.command()(export.report)
app.command()(explore.explore)
app.add_typer(forecast.app, name="forecast")
app.add_typer(decisions.experiment, name="experiment")
app.add_typer(export.app, name="export")
app.command()(query.query)
app.command()(run.watch)
app.add_typer(corrections.loads, name="loads")
app.command()(corrections.forget)
app.command()(corrections.reveal)
app.add_typer(worlds.activities, name="activities")
app.add_typer(worlds.app, name="worlds")
app.add_typer(db.app, name="db")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"guildgraph {VERSION}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: bool = option("--version", "Show the version.", False, callback=_print_version),
) -> None:
    status.start()


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a finaliser, and Numba runs thousands of those."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        Timer(0.05, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def _follows_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C in the middle of a read leaves the driver unable to close its session."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def main() -> None:
    sys.unraisablehook = _repeat_lost_interrupt
    # Imports and query results make many objects and few cycles. Searching them for cycles, often
    # while running and once more at the exit, is a large part of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # A thread that talks to Neo4j waits this long, after each reply, for one that computes.
    sys.setswitchinterval(0.001)
    # Arrow's own allocator reserves a gigabyte of addresses, which counts against `ulimit -v`.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, it would use a code page that lacks most players' letters.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        app(prog_name="guildgraph")
    except (GuildgraphError, OSError) as error:
        status.notice(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        status.notice(
            "Error: Out of memory. Narrow the period with --from and --to, use fewer --jobs, or "
            "load fewer files at once. A job that was cut short finishes when it is run again."
        )
        sys.exit(1)
    except Exception as error:
        if not _follows_interrupt(error):
            raise
        sys.exit(130)
