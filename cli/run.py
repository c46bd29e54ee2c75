"""`guildgraph demo` and `guildgraph run`: the whole job in one command."""

import shlex
import sys
from pathlib import Path
from shutil import which
from typing import Annotated, Any, Literal

import typer

from .. import api
from .activities import StanceOption
from .detect import show_detection, tracks
from .load import NoGuild, describe_loads
from .option_sets import option_set
from .options import End, Format, Output, Pseudonyms, Seed, Start, World
from .output import say, show
from .reading import Files, Reading, Zones, reads_files
from .status import notice

Out = Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to put the report.")]


def demo(
    players: Annotated[int, typer.Option(metavar="N", help="Players to simulate.")] = 600,
    days: Annotated[int, typer.Option(metavar="N", help="Days to simulate.")] = 21,
    world: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where to load it. [default: demo]")
    ] = None,
    seed: Seed = 0,
    out: Out = Path("demo.html"),
) -> None:
    """Try everything on a simulated world.

    Example: guildgraph demo --players 2000 --days 28
    """
    result = api.demo(world=world, players=players, days=days, seed=seed, out=out)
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
) -> dict[str, Any]:
    return locals()


loads_any_kind = option_set("meaning", _meaning)


@reads_files
@loads_any_kind
@tracks
def run(
    files: Files,
    reading: Reading,
    meaning: dict[str, Any],
    tracking: dict[str, Any],
    world: World = "default",
    out: Out = Path("report.html"),
    start: Start = None,
    end: End = None,
    pseudonyms: Pseudonyms = False,
    output: Output = Format.TABLE,
) -> None:
    """Load files or a folder of exports, make every result fresh, and write the report.

    Example: guildgraph run trace.csv --world my-realm
    """
    loaded, found = api.run(
        files,
        world=world,
        out=out,
        start=start,
        end=end,
        pseudonyms=pseudonyms,
        **meaning,
        **tracking,
        **reading,
    )
    if output is Format.TABLE:
        describe_loads(loaded)
    show_detection(found, output)
    notice(f"Wrote {out}")


def _program() -> str:
    """How to call guildgraph from here: `make demo` does not put it on the PATH."""
    return "guildgraph" if which("guildgraph") else shlex.quote(sys.argv[0])
