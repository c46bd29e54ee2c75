"""`guildgraph forget`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import api
from .options import Format, Output, World, Yes
from .output import show
from .status import confirm, notice


def forget(
    players: Annotated[list[str] | None, typer.Argument(metavar="[PLAYER]...")] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            "--file", metavar="FILE", help="An id a line, or a table with a player column."
        ),
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Of that file.")] = "utf-8",
    world: World = "default",
    yes: Yes = False,
    output: Output = Format.TABLE,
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
    notice("Run `guildgraph detect` to bring the communities up to date.")
