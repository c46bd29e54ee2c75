"""`guildgraph loads`, `forget` and `reveal`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import api
from .options import YES, Group, World, option, takes
from .output import Format, show
from .status import confirm, notice

loads = Group("List a world's loads, or undo one.")


@loads.add("world", name="list")
def list_loads(output: Format, world: str) -> None:
    """Show every load, from the earliest."""
    table = api.loads(world=world)
    if output is Format.TABLE:
        table = table.assign(files=[_name_files(files) for files in table["files"]])
    show(table, output)


@loads.command()
def drop(
    load: Annotated[int, typer.Argument(metavar="LOAD", min=1, max=2**62)],
    world: World = "default",
    yes: bool = YES,
) -> None:
    """Make the world as it would be had this load never happened.

    Example: guildgraph loads drop 3 --world eu-1
    """
    if not yes:
        for row in api.loads(world=world).query("load == @load").to_dict("records"):
            confirm(
                f"Drop load {load} of world {world!r}, {row['rows']:,} rows of {row['kind']} "
                f"from {_name_files(row['files']) or 'before the upgrade'}"
            )
    api.drop_load(load, world=world)
    notice(f"Dropped load {load}. Run `guildgraph update` to bring the results up to date.")


@takes()
def forget(
    output: Format,
    players: Annotated[list[str] | None, typer.Argument(metavar="[PLAYER]...")] = None,
    file: Path | None = option("--file FILE", "An id a line, or a table with a player column."),
    encoding: str = option("--encoding NAME", "Of that file.", "utf-8"),
    world: World = "default",
    yes: bool = YES,
) -> None:
    """Erase players from a world, and keep them out of later loads.

    It cannot reach backups, source files, earlier reports and exports, or freed pages of the store.

    Example: guildgraph forget p17 p42 --world eu-1
    """
    named = [f"{len(players):,} player(s)"] if players else []
    listed = [f"the players in {file}"] if file else []
    if not yes and (named or listed):
        confirm(f"Erase {' and '.join(named + listed)} from world {world!r} for good")
    erased = api.forget(players or [], world=world, file=file, encoding=encoding)
    show(erased, output)
    if missing := int((~erased["found"]).sum()):
        notice(f"{missing:,} id(s) were not in the world. They are kept out all the same.")
    notice("Run `guildgraph update` to bring the results up to date.")


@takes("world")
def reveal(
    output: Format,
    pseudonyms: Annotated[list[str], typer.Argument(metavar="PSEUDONYM...")],
    world: str,
) -> None:
    """Show the players behind pseudonyms.

    Example: guildgraph reveal player-3f9a61c07be2d4 --world eu-1
    """
    show(api.reveal(pseudonyms, world=world), output)


def _name_files(files: list[str]) -> str:
    return ", ".join(files) if len(files) < 3 else f"{files[0]} and {len(files) - 1:,} more"
