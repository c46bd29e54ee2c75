"""`guildgraph explore`."""

from typing import Annotated

import typer

from .options import OpenIt, Pseudonyms
from .status import notice, open_in_browser


def explore(
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help="[default: a free one]", show_default=False
        ),
    ] = 0,
    world: Annotated[
        str | None, typer.Option(metavar="NAME", help="The world to open first.")
    ] = None,
    pseudonyms: Pseudonyms = False,
    open_it: OpenIt = True,
) -> None:
    """Serve a site on this machine, with a page for every guild, player, team and community.

    Example: guildgraph explore --port 8080 --no-open
    """
    from ..web.server import serve

    def ready(address: str) -> None:
        print(address, flush=True)
        notice("Press Ctrl-C to stop.")
        if open_it:
            open_in_browser(address)

    serve(port, world, pseudonyms, ready)
