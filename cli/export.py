"""`guildgraph export` and `guildgraph report`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import api
from .option_sets import CORE, PERIOD, Arguments, takes
from .options import Format, Output, ReportFile, group
from .output import say, show

app = group("Take results to other tools.")


@app.command()
@takes(PERIOD, "pseudonyms")
def communities(shared: Arguments, output: Output = Format.TABLE) -> None:
    """Print each player's community in every window of the latest detection.

    Example: guildgraph export communities --activity raid --format csv > raids.csv
    """
    show(api.communities(**shared), output)


@app.command()
@takes(PERIOD, "pseudonyms")
def players(
    shared: Arguments,
    every: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="Days in a period, such as 7d. [default: one period]"),
    ] = None,
    dictionary: Annotated[
        bool, typer.Option("--dictionary", help="Print each column's unit and meaning instead.")
    ] = False,
    output: Output = Format.TABLE,
) -> None:
    """Print a row for each player and period: play, contacts, guild, team, community, attributes.

    Example: guildgraph export players --every 7d --out weeks.parquet
    """
    show(api.players(every=every, dictionary=dictionary, **shared), output)


@app.command()
@takes(PERIOD, CORE, "pseudonyms")
def graph(
    shared: Arguments,
    out: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="A .graphml or .gexf file.")
    ],
) -> None:
    """Write a period's network, with guilds and communities, for Gephi.

    Example: guildgraph export graph --activity raid --out raids.gexf
    """
    say(f"Wrote {api.export_graph(out, **shared)}")


@takes("world start end seed pseudonyms")
def report(shared: Arguments, out: ReportFile = Path("report.html")) -> None:
    """Write findings, pictures and tables as one HTML file that works offline.

    Example: guildgraph report --out april.html --from 2008-04-01 --to 2008-05-01
    """
    say(f"Wrote {api.report(out, **shared)}")
