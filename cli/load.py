"""`guildgraph load`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from .. import api
from .activities import StanceOption
from .option_sets import Command, option_set
from .options import Format, Output, World, group
from .output import say, show
from .reading import Files, Reading, Zones, reads_files

if TYPE_CHECKING:
    import pandas as pd

app = group("Load files into a world. Loading the same rows again changes nothing.")

Load = Callable[..., None]
"""Calls a loader of the api with the shared options, and shows its result."""

Layout = Annotated[
    Literal["rows", "changes"], typer.Option(help="With changes, a row is a start or an end.")
]
NoGuild = Annotated[
    list[str] | None,
    typer.Option(metavar="VALUE", help="A guild id that means no guild, such as 0."),
]


def _shared(
    world: World = "default",
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Show how the files are understood, and write nothing."),
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace what earlier loads hold for this period.")
    ] = False,
    add: Annotated[
        bool, typer.Option("--add", help="These rows are more, though they look like a correction.")
    ] = False,
    output: Output = Format.TABLE,
) -> Load:
    def load(loader: Callable[..., Any], files: Files, **options: Any) -> None:
        options |= {"world": world, "dry_run": dry_run, "replace": replace, "add": add}
        done = loader(files, **options)
        describe_loads(done) if output is Format.TABLE and not dry_run else show(done, output)

    return load


def describe_loads(summaries: "pd.DataFrame") -> None:
    for x in summaries.astype(object).where(summaries.notna(), None).to_dict("records"):
        dropped = f" ({x['dropped']})" if x["dropped"] else ""
        period = (
            f", from {x['start']:%Y-%m-%d %H:%M} to {x['end']:%Y-%m-%d %H:%M}" if x["start"] else ""
        )
        say(
            f"Load {x['load']} of world {x['world']!r} kept {x['rows_kept']:,} of "
            f"{x['rows_read']:,} rows of {x['loaded']}{dropped}{period}."
        )


def _command(command: Command) -> Command:
    return app.command()(reads_files(option_set("load", _shared)(command)))


@_command
def presence(
    files: Files,
    load: Load,
    reading: Reading,
    layout: Layout = "rows",
    zones: Zones = None,
    no_guild: NoGuild = None,
) -> None:
    """Who was where: time, player, zone [, guild, level, race, class].

    Or spells online: player, start, end. Or, with --layout changes, logins and logouts: time,
    player, event.

    Example: guildgraph load presence logs/ --map player=toon --timezone Europe/Paris
    """
    load(api.load_presence, files, layout=layout, zones=zones, no_guild=no_guild, **reading)


@_command
def sessions(
    files: Files,
    load: Load,
    reading: Reading,
    activity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of all rows, in place of any column.")
    ] = None,
    layout: Layout = "rows",
    stance: StanceOption = None,
) -> None:
    """Groups that the game logged: session, player, activity, start, end [, side, zone].

    Any two of start, end and duration will do, or a single time. With --layout changes, joins and
    leaves: time, session, player, event.

    Example: guildgraph load sessions matches.parquet
    """
    load(api.load_sessions, files, activity=activity, layout=layout, stance=stance, **reading)


@_command
def interactions(
    files: Files,
    load: Load,
    reading: Reading,
    activity: Annotated[str, typer.Option(metavar="NAME", help="Such as messages or trades.")],
    layout: Layout = "rows",
    stance: StanceOption = None,
) -> None:
    """Who dealt with whom: source, target [, time, count], or a graph.

    A date in a file's name dates rows without a time. With --layout changes, friends added and
    removed: time, source, target, event.

    Example: guildgraph load interactions mail/ --activity messages
    """
    load(api.load_interactions, files, activity=activity, layout=layout, stance=stance, **reading)


@_command
def roster(
    files: Files,
    load: Load,
    reading: Reading,
    layout: Annotated[
        Literal["members", "changes", "groups"],
        typer.Option(help="A member a row; a log of joins and departures; or a guild a line."),
    ] = "members",
    no_guild: NoGuild = None,
) -> None:
    """Who is in which guild: player, guild [, time].

    Or spells in a guild: player, guild, start, end. A date in a file's name dates its rows. With
    --layout changes: time, player, guild [, event].

    Example: guildgraph load roster guilds.xlsx
    """
    load(api.load_roster, files, layout=layout, no_guild=no_guild, **reading)


@_command
def players(files: Files, load: Load, reading: Reading) -> None:
    """Attributes such as skills: player, and any other columns.

    Example: guildgraph load players skills.csv
    """
    load(api.load_players, files, **reading)
