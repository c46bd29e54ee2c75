"""`guildgraph loads`."""

from typing import Annotated

import typer

from .. import api
from .options import Format, Output, World, Yes, group
from .output import show
from .status import confirm, notice

app = group("List a world's loads, or undo one.")


@app.command("list")
def list_loads(world: World = "default", output: Output = Format.TABLE) -> None:
    """Show every load, from the earliest."""
    table = api.loads(world=world)
    if output is Format.TABLE:
        table = table.assign(files=[_briefly(files) for files in table["files"]])
    show(table, output)


@app.command()
def drop(
    load: Annotated[int, typer.Argument(metavar="LOAD", min=1, max=2**62)],
    world: World = "default",
    yes: Yes = False,
) -> None:
    """Make the world as it would be had this load never happened.

    Example: guildgraph loads drop 3 --world eu-1
    """
    if not yes:
        for row in api.loads(world=world).query("load == @load").to_dict("records"):
            confirm(
                f"Drop load {load} of world {world!r}, {row['rows']:,} rows of {row['kind']} "
                f"from {_briefly(row['files']) or 'before the upgrade'}"
            )
    api.drop_load(load, world=world)
    notice(f"Dropped load {load}. Run `guildgraph detect` to bring the communities up to date.")


def _briefly(files: list[str]) -> str:
    return ", ".join(files) if len(files) < 3 else f"{files[0]} and {len(files) - 1:,} more"
