"""`guildgraph reveal`."""

from typing import Annotated

import typer

from .. import api
from .options import Format, Output, World
from .output import show


def reveal(
    pseudonyms: Annotated[list[str], typer.Argument(metavar="PSEUDONYM...")],
    world: World = "default",
    output: Output = Format.TABLE,
) -> None:
    """Show the players behind pseudonyms.

    Example: guildgraph reveal player-3f9a61c07be2d4 --world eu-1
    """
    show(api.reveal(pseudonyms, world=world), output)
