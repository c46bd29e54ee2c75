"""`guildgraph worlds`."""

from typing import Annotated

import typer

from .. import api
from ..model.errors import UsageError
from .options import Format, Output, Yes, group
from .output import show
from .status import confirm, notice

app = group("List or drop worlds.")


@app.command("list")
def list_worlds(output: Output = Format.TABLE) -> None:
    """Show every world, and whether its loads and detections are finished."""
    show(api.worlds(), output)


@app.command()
def drop(
    name: Annotated[str | None, typer.Argument(metavar="WORLD")] = None,
    world: Annotated[str | None, typer.Option(metavar="NAME", help="The same as WORLD.")] = None,
    yes: Yes = False,
) -> None:
    """Delete a world with all its data and results.

    Example: guildgraph worlds drop demo
    """
    named = {name, world} - {None}
    if len(named) != 1:
        raise UsageError("Name one world to drop. `guildgraph worlds list` shows them.")
    doomed = str(named.pop())
    if not yes:
        confirm(f"Delete world {doomed!r} with all its data and results")
    api.drop_world(doomed)
    notice(f"Dropped world {doomed!r}.")
