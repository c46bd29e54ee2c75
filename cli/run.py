"""`guildgraph demo`, `run` and `watch`: the whole job in one command."""

import shlex
import sys
from pathlib import Path
from shutil import which
from typing import Annotated, Literal

import typer

from .. import api
from .activities import StanceOption
from .detect import show_detection
from .load import NoGuild, describe_loads
from .option_sets import Arguments, option_set, takes, takes_tracking
from .options import AnyWorld, Format, Output, ReportFile, project_world
from .output import say, show
from .reading import Files, Reading, Zones, reads_files
from .status import notice
from .update import summarise


@takes("seed")
def demo(
    shared: Arguments,
    players: Annotated[int, typer.Option(metavar="N", help="Players to simulate.")] = 600,
    days: Annotated[int, typer.Option(metavar="N", help="Days to simulate.")] = 21,
    world: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where to load it. [default: demo]")
    ] = None,
    out: ReportFile = Path("demo.html"),
) -> None:
    """Try everything on a simulated world.

    Example: guildgraph demo --players 2000 --days 28
    """
    result = api.demo(world=world, players=players, days=days, out=out, **shared)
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


def _meaning(
    kind: Annotated[
        Literal["presence", "sessions", "interactions", "roster", "players"] | None,
        typer.Option(help="What the files hold."),
    ] = None,
    activity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of interactions, or of all sessions.")
    ] = None,
    layout: Annotated[
        Literal["rows", "members", "changes", "groups"] | None, typer.Option(help="As for load.")
    ] = None,
    zones: Zones = None,
    no_guild: NoGuild = None,
    stance: StanceOption = None,
) -> Arguments:
    return locals()


loads_any_kind = option_set("meaning", _meaning)


@takes("world start end pseudonyms")
@reads_files
@loads_any_kind
@takes_tracking
def run(
    files: Files,
    reading: Reading,
    meaning: Arguments,
    tracking: Arguments,
    shared: Arguments,
    out: ReportFile = Path("report.html"),
    output: Output = Format.TABLE,
) -> None:
    """Load files or a folder of exports, make every result fresh, and write the report.

    Example: guildgraph run trace.csv --world my-realm
    """
    loaded, found = api.run(files, out=out, **shared, **meaning, **tracking, **reading)
    if output is Format.TABLE:
        describe_loads(loaded)
    if len(found):
        show_detection(found, output)
        notice(f"Wrote {out}")


@reads_files
@loads_any_kind
@takes_tracking
def watch(
    reading: Reading,
    meaning: Arguments,
    tracking: Arguments,
    folder: Annotated[Path | None, typer.Argument(metavar="[FOLDER]")] = None,
    world: AnyWorld = None,
    settle: Annotated[
        str, typer.Option(metavar="LENGTH", help="How long a file must stand unchanged.")
    ] = "5s",
    once: Annotated[bool, typer.Option("--once", help="Stop when nothing new is left.")] = False,
) -> None:
    """Repeat `update` as the project's files arrive.

    Given a folder, it loads that folder's files and advances only the communities. They are
    presence, unless --kind, --activity or --layout says otherwise.

    Example: guildgraph watch --settle 1m
    """
    options, world = meaning | tracking | reading, world or project_world()
    for found in api.watch(folder, world=world, settle=settle, once=once, **options):
        show_detection(found, Format.TABLE) if folder else summarise(found)
        sys.stdout.flush()


def _program() -> str:
    """How to call guildgraph from here: `make demo` does not put it on the PATH."""
    return "guildgraph" if which("guildgraph") else shlex.quote(sys.argv[0])
