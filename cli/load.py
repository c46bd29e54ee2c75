"""`guildgraph load`."""

from typing import Annotated, Literal

import typer

from .. import api
from .options import Format, Output, World, group
from .output import show
from .reading import Files, Reading, Zones, reads_files

app = group("Load files into a world. Loading the same rows again changes nothing.")

DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show how the files are understood, and write nothing.")
]
Layout = Annotated[
    Literal["members", "changes", "groups"],
    typer.Option(help="A member a row; a log of joins and departures; or a guild a line."),
]


@app.command()
@reads_files
def presence(
    files: Files,
    reading: Reading,
    world: World = "default",
    zones: Zones = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Who was where: time, player, zone [, guild, level, race, class].

    Example: guildgraph load presence logs/ --map player=toon --timezone Europe/Paris
    """
    show(api.load_presence(files, world=world, zones=zones, dry_run=dry_run, **reading), output)


@app.command()
@reads_files
def sessions(
    files: Files,
    reading: Reading,
    world: World = "default",
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Groups that the game logged: session, player, activity, start, end.

    Example: guildgraph load sessions matches.parquet
    """
    show(api.load_sessions(files, world=world, dry_run=dry_run, **reading), output)


@app.command()
@reads_files
def interactions(
    files: Files,
    reading: Reading,
    activity: Annotated[str, typer.Option(metavar="NAME", help="Such as messages or trades.")],
    world: World = "default",
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Who dealt with whom: time, source, target [, count], or a graph.

    Example: guildgraph load interactions mail/ --activity messages
    """
    show(
        api.load_interactions(files, activity=activity, world=world, dry_run=dry_run, **reading),
        output,
    )


@app.command()
@reads_files
def roster(
    files: Files,
    reading: Reading,
    layout: Layout = "members",
    world: World = "default",
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Who is in which guild: player, guild [, time].

    Example: guildgraph load roster guilds.xlsx
    """
    show(api.load_roster(files, world=world, layout=layout, dry_run=dry_run, **reading), output)


@app.command()
@reads_files
def players(
    files: Files,
    reading: Reading,
    world: World = "default",
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Attributes such as skills: player, and any other columns.

    Example: guildgraph load players skills.csv
    """
    show(api.load_players(files, world=world, dry_run=dry_run, **reading), output)
