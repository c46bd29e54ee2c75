"""`guildgraph demo`, `run` and `watch`: the whole job in one command."""

import shlex
import sys
from pathlib import Path
from shutil import which
from typing import Annotated, Any, Literal

import typer

from .. import api
from .detect import show_detection
from .load import describe_loads
from .options import (
    ANY_WORLD,
    READING,
    TRACKING,
    Files,
    flag,
    option,
    project_world,
    report_file,
    takes,
)
from .output import Format, say, show
from .status import notice
from .update import summarise


@takes("seed")
def demo(
    players: int = option("--players N", "Players to simulate.", 600),
    days: int = option("--days N", "Days to simulate.", 21),
    world: str | None = option("--world NAME", "Where to load it. [default: demo]"),
    out: Path = report_file("demo.html"),
    **options: Any,
) -> None:
    """Try everything on a simulated world.

    Example: guildgraph demo --players 2000 --days 28
    """
    result = api.demo(world=world, players=players, days=days, out=out, **options)
    say("")
    say(f"Simulated world {result.world!r}: {players:,} players over {days} days.")
    say("Its last week's communities beside the planted teams (AMI 1 is a perfect match):")
    say("")
    show(result.communities)
    say("")
    for finding in result.findings:
        say(finding)
    say("")
    say(f"Read the report:     {result.report.resolve()}")
    say(f"Look anyone up:      {_program()} explore --world {shlex.quote(result.world)}")
    say(f"Open Neo4j Browser:  {_program()} db browser")
    say(f"Ask more:            {_program()} analyze moves --world {shlex.quote(result.world)}")
    say(f"Stop local Neo4j:    {_program()} db stop")


def _kind_options(
    kind: Literal["presence", "sessions", "interactions", "roster", "players"] | None = option(
        "--kind", "What the files hold."
    ),
    activity: str | None = option("--activity NAME", "Of interactions, or of all sessions."),
    layout: Literal["rows", "members", "changes", "groups"] | None = option(
        "--layout", "As for load."
    ),
) -> None: ...


_LOAD_AND_DETECT = TRACKING, _kind_options, "zones no_guild stance", READING


@takes(*_LOAD_AND_DETECT, "world start end pseudonyms")
def run(
    files: Files, output: Format, out: Path = report_file("report.html"), **options: Any
) -> None:
    """Load files or a folder of exports, make every result fresh, and write the report.

    Example: guildgraph run trace.csv --world my-realm
    """
    loaded, found = api.run(files, out=out, **options)
    if output is Format.TABLE:
        describe_loads(loaded)
    if len(found):
        show_detection(found, output)
        notice(f"Wrote {out}")


@takes(*_LOAD_AND_DETECT)
def watch(
    folder: Annotated[Path | None, typer.Argument(metavar="[FOLDER]")] = None,
    world: str | None = ANY_WORLD,
    settle: str = option("--settle LENGTH", "How long a file must stand unchanged.", "5s"),
    once: bool = flag("--once", "Stop when nothing new is left."),
    **options: Any,
) -> None:
    """Repeat `update` as the project's files arrive.

    Given a folder, it loads that folder's files and advances only the communities. They are
    presence, unless --kind, --activity or --layout says otherwise.

    Example: guildgraph watch --settle 1m
    """
    world = world or project_world()
    for found in api.watch(folder, world=world, settle=settle, once=once, **options):
        show_detection(found, Format.TABLE) if folder else summarise(found)
        sys.stdout.flush()


def _program() -> str:
    """How to call guildgraph from here: `make demo` does not put it on the PATH."""
    return "guildgraph" if which("guildgraph") else shlex.quote(sys.argv[0])
