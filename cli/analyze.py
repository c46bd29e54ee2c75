"""The `guildgraph analyze` commands that measure a period's networks."""

from typing import TYPE_CHECKING, Annotated

import typer

from .. import api
from .option_sets import CORE, PERIOD, QUESTION, Arguments, takes
from .options import Format, Output, group
from .output import ROWS, say_if_cut, show

if TYPE_CHECKING:
    import pandas as pd

app = group("Ask about a period: its networks, teams, guilds and players.")

_NAMES = {
    "community": "community_name",
    "other_community": "other_community_name",
    "communities": "community_names",
}


@app.command()
@takes(QUESTION, CORE)
def layers(
    shared: Arguments,
    by_community: Annotated[
        bool, typer.Option("--by-community", help="Print a row for each community instead.")
    ] = False,
    output: Output = Format.TABLE,
) -> None:
    """Each activity's size, shape and guild fit, and those of the friendly ones together.

    Example: guildgraph analyze layers --min-level 60 --min-minutes 240 --top-guilds 5
    """
    table = api.layers(by_community=by_community, **shared)
    if output is Format.TABLE and not by_community:
        # With a column for each measure, it would be wider than a terminal.
        table = table.set_index("activity").astype(object).T.reset_index(names="")
    _show_named(table, output)


@app.command()
@takes(QUESTION, CORE)
def overlap(
    shared: Arguments,
    top: Annotated[
        int, typer.Option(metavar="N", help="Pairs of communities for each two activities.")
    ] = 3,
    output: Output = Format.TABLE,
) -> None:
    """How the communities of one activity overlap those of another.

    Example: guildgraph analyze overlap --activity raid --activity battleground --top 10
    """
    _show_named(api.overlap(top=top, **shared), output)


@app.command()
@takes(QUESTION, CORE)
def bridges(
    shared: Arguments,
    impact: Annotated[
        bool, typer.Option("--impact", help="Print only what comes apart without them.")
    ] = False,
    output: Output = Format.TABLE,
) -> None:
    """The players who join the activities, and what comes apart without them.

    Example: guildgraph analyze bridges --from 2008-04-01 --format csv
    """
    found = api.bridges(**shared)
    if impact or output is not Format.TABLE:
        show(found.impact if impact else found.players, output)
        return
    _show_named(found.players.head(ROWS), output)
    say_if_cut(len(found.players))
    show(found.impact)


@app.command()
@takes(QUESTION, CORE)
def engagement(shared: Arguments, output: Output = Format.TABLE) -> None:
    """Players and their time online, by their number of activities.

    Example: guildgraph analyze engagement --min-minutes 30
    """
    show(api.engagement(**shared), output)


@app.command()
@takes(QUESTION, CORE)
def crews(
    shared: Arguments,
    min_days: Annotated[
        int, typer.Option(metavar="N", help="Days on which a crew must have met.")
    ] = 3,
    output: Output = Format.TABLE,
) -> None:
    """Standing teams whose cores are in several guilds, by name.

    Example: guildgraph analyze crews --activity battleground
    """
    show(api.crews(min_days=min_days, **shared), output)


@app.command()
@takes(QUESTION)
def teams(
    shared: Arguments,
    by_team: Annotated[
        bool, typer.Option("--by-team", help="Print a row for each team instead.")
    ] = False,
    min_days: Annotated[
        int, typer.Option(metavar="N", help="Days on which a team must have met.")
    ] = 2,
    max_size: Annotated[
        int | None, typer.Option(metavar="N", help="Leave out sessions of more players.")
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Standing teams, which may share players: their core and fringe, habits and health.

    They are stored, and keep their ids from run to run.

    Example: guildgraph analyze teams --activity raid --by-team
    """
    show(api.teams(by_team=by_team, min_days=min_days, max_size=max_size, **shared), output)


@app.command()
@takes(PERIOD, "store")
def events(shared: Arguments, output: Output = Format.TABLE) -> None:
    """Communities that are born, grow, shrink, merge, split and end.

    It reads the latest detection, and stores the events so that Cypher can follow a lineage.

    Example: guildgraph analyze events --activity raid
    """
    show(api.events(**shared), output)


def _show_named(table: "pd.DataFrame", output: Format) -> None:
    """For people, communities' names replace their ranks, which look like stored ids."""
    if output is Format.TABLE:
        names = {rank: name for rank, name in _NAMES.items() if name in table}
        table = table.assign(**{rank: table[name] for rank, name in names.items()})
        table = table.drop(columns=list(names.values()))
    show(table, output)
