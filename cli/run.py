"""`guildgraph demo` and `guildgraph run`: the whole job in one command."""

import shlex
import sys
from pathlib import Path
from shutil import which
from typing import Annotated, Any, Literal

import typer

from .. import api
from .activities import StanceOption
from .detect import MaxSize, Method, Resolution, Step, Window, show_detection
from .load import NoGuild
from .option_sets import option_set
from .options import End, Format, Output, Pseudonyms, Seed, Start, World
from .output import say, show
from .reading import Files, Reading, Zones, reads_files
from .status import notice, without_repeats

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
    with without_repeats():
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


def _detection(
    window: Window = "7d",
    step: Step = None,
    method: Method = "propagation",
    resolution: Resolution = None,
    max_size: MaxSize = None,
    seed: Seed = 0,
) -> dict[str, Any]:
    return locals()


def _meaning(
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
detects = option_set("detection", _detection)


@reads_files
@loads_any_kind
@detects
def run(
    files: Files,
    reading: Reading,
    meaning: dict[str, Any],
    detection: dict[str, Any],
    kind: Annotated[
        Literal["presence", "sessions", "interactions"] | None,
        typer.Option(help="What the files hold. [default: what their columns fit]"),
    ] = None,
    world: World = "default",
    out: Out = Path("report.html"),
    start: Start = None,
    end: End = None,
    pseudonyms: Pseudonyms = False,
    output: Output = Format.TABLE,
) -> None:
    """Load presence, matches or messages, detect communities and write the report.

    Example: guildgraph run trace.csv --world my-realm
    """
    loaded, found = api.run(
        files,
        world=world,
        out=out,
        kind=kind,
        start=start,
        end=end,
        pseudonyms=pseudonyms,
        **meaning,
        **detection,
        **reading,
    )
    if output is Format.TABLE:
        show(loaded)
        say("")
    show_detection(found, output)
    notice(f"Wrote {out}")


def _program() -> str:
    """How to call guildgraph from here: `make demo` does not put it on the PATH."""
    return "guildgraph" if which("guildgraph") else shlex.quote(sys.argv[0])
