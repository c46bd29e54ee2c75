"""The `guildgraph analyze` commands that measure a period's networks."""

from typing import TYPE_CHECKING, Any

from .. import api
from .options import CORE, PERIOD, QUESTION, Group, flag, option
from .output import ROWS, Format, say_if_cut, show

if TYPE_CHECKING:
    import pandas as pd

app = Group("Ask about a period, by default a recent one: its networks, teams, guilds and players.")

_NAMES = {
    "community": "community_name",
    "other_community": "other_community_name",
    "communities": "community_names",
}


@app.add(QUESTION, CORE)
def layers(
    output: Format,
    by_community: bool = flag("--by-community", "Print a row for each community instead."),
    **options: Any,
) -> None:
    """Each activity's size, shape and guild fit, and those of the friendly ones together.

    Example: guildgraph analyze layers --min-level 60 --min-minutes 240 --top-guilds 5
    """
    table = api.layers(by_community=by_community, **options)
    if output is Format.TABLE and not by_community:
        # With a column for each measure, it would be wider than a terminal.
        table = table.set_index("activity").astype(object).T.reset_index(names="")
    _show_named(table, output)


@app.add(QUESTION, CORE)
def overlap(
    output: Format,
    top: int = option("--top N", "Pairs of communities for each two activities.", 3),
    **options: Any,
) -> None:
    """How the communities of one activity overlap those of another.

    Example: guildgraph analyze overlap --activity raid --activity battleground --top 10
    """
    _show_named(api.overlap(top=top, **options), output)


@app.add(QUESTION, CORE)
def bridges(
    output: Format,
    impact: bool = flag("--impact", "Print only what comes apart without them."),
    **options: Any,
) -> None:
    """The players who join the activities, and what comes apart without them.

    Example: guildgraph analyze bridges --from 2008-04-01 --format csv
    """
    found = api.bridges(**options)
    if impact or output is not Format.TABLE:
        show(found.impact if impact else found.players, output)
        return
    _show_named(found.players.head(ROWS), output)
    say_if_cut(len(found.players))
    show(found.impact)


@app.add(QUESTION, CORE)
def engagement(output: Format, **options: Any) -> None:
    """Players and their time online, by their number of activities.

    Example: guildgraph analyze engagement --min-minutes 30
    """
    show(api.engagement(**options), output)


@app.add(QUESTION, CORE)
def crews(
    output: Format,
    min_days: int = option("--min-days N", "Days on which a crew must have met.", 3),
    **options: Any,
) -> None:
    """Standing teams whose cores are in several guilds, by name.

    Example: guildgraph analyze crews --activity battleground
    """
    show(api.crews(min_days=min_days, **options), output)


@app.add(QUESTION)
def teams(
    output: Format,
    by_team: bool = flag("--by-team", "Print a row for each team instead."),
    min_days: int = option("--min-days N", "Days on which a team must have met.", 2),
    max_size: int | None = option("--max-size N", "Leave out sessions of more players."),
    **options: Any,
) -> None:
    """Standing teams, which may share players: their core and fringe, habits and health.

    They are stored, and keep their ids from run to run.

    Example: guildgraph analyze teams --activity raid --by-team
    """
    show(api.teams(by_team=by_team, min_days=min_days, max_size=max_size, **options), output)


@app.add(PERIOD, "store")
def events(output: Format, **options: Any) -> None:
    """Communities that are born, grow, shrink, merge, split and end.

    It reads the latest detection, and stores the events so that Cypher can follow a lineage.

    Example: guildgraph analyze events --activity raid
    """
    show(api.events(**options), output)


def _show_named(table: "pd.DataFrame", output: Format) -> None:
    """For people, communities' names replace their ranks, which look like stored ids."""
    if output is Format.TABLE:
        names = {rank: name for rank, name in _NAMES.items() if name in table}
        table = table.assign(**{rank: table[name] for rank, name in names.items()})
        table = table.drop(columns=list(names.values()))
    show(table, output)
