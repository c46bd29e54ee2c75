"""`guildgraph report` and `guildgraph export graph`: the results that are files."""

from pathlib import Path
from typing import Annotated

import typer

from .. import api
from .options import End, Pseudonyms, Seed, Start, World
from .output import say
from .scope import Scope, takes_scope


def report(
    out: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to write it.")
    ] = Path("report.html"),
    world: World = "default",
    start: Start = None,
    end: End = None,
    seed: Seed = 0,
    pseudonyms: Pseudonyms = False,
) -> None:
    """Write findings, pictures and tables as one HTML file that works offline.

    Example: guildgraph report --out april.html --from 2008-04-01 --to 2008-05-01
    """
    path = api.report(out, world=world, start=start, end=end, seed=seed, pseudonyms=pseudonyms)
    say(f"Wrote {path}")


@takes_scope
def graph(
    out: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="A .graphml or .gexf file.")
    ],
    scope: Scope,
    pseudonyms: Pseudonyms = False,
) -> None:
    """Write a period's network, with guilds and communities, for Gephi.

    Example: guildgraph export graph --activity raid --out raids.gexf
    """
    say(f"Wrote {api.export_graph(out, pseudonyms=pseudonyms, **scope)}")
