"""`guildgraph export`."""

from typing import Annotated

import typer

from .. import api
from .options import Format, Output, Pseudonyms, group
from .output import show
from .scope import Scope, takes_period

app = group("Take results to other tools.")


@app.command()
@takes_period
def communities(
    period: Scope, pseudonyms: Pseudonyms = False, output: Output = Format.TABLE
) -> None:
    """Print each player's community in every window of the latest detection.

    Example: guildgraph export communities --activity raid --format csv > raids.csv
    """
    show(api.communities(**period, pseudonyms=pseudonyms), output)


@app.command()
@takes_period
def players(
    period: Scope,
    every: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="Days in a period, such as 7d. [default: one period]"),
    ] = None,
    dictionary: Annotated[
        bool, typer.Option("--dictionary", help="Print each column's unit and meaning instead.")
    ] = False,
    pseudonyms: Pseudonyms = False,
    output: Output = Format.TABLE,
) -> None:
    """Print a row for each player and period: play, contacts, guild, team, community, attributes.

    Example: guildgraph export players --every 7d --out weeks.parquet
    """
    show(api.players(every=every, dictionary=dictionary, pseudonyms=pseudonyms, **period), output)
