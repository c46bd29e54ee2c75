"""`guildgraph worlds`."""

import sys
from typing import Annotated

import typer

from .. import api
from ..model.errors import UsageError
from .options import Format, Output, group
from .output import printable, show
from .status import notice

app = group("List or drop worlds.")


@app.callback(invoke_without_command=True, no_args_is_help=False)
def _list_by_default(context: typer.Context, output: Output = Format.TABLE) -> None:
    if context.invoked_subcommand is None:
        list_worlds(output)


@app.command("list")
def list_worlds(output: Output = Format.TABLE) -> None:
    """Show every world, and whether its loads and detections are finished."""
    show(api.worlds(), output)


@app.command()
def drop(
    name: Annotated[str | None, typer.Argument(metavar="WORLD")] = None,
    world: Annotated[str | None, typer.Option(metavar="NAME", help="The same as WORLD.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete a world with all its data and results.

    Example: guildgraph worlds drop demo
    """
    named = {name, world} - {None}
    if len(named) != 1:
        raise UsageError("Name one world to drop. `guildgraph worlds list` shows them.")
    doomed = str(named.pop())
    if not yes:
        hint = "" if sys.stdin.isatty() else " (--yes skips this question)"
        question = printable(f"Delete world {doomed!r} with all its data and results{hint}?")
        typer.confirm(question, abort=True, err=True)
    api.drop_world(doomed)
    notice(f"Dropped world {doomed!r}.")
