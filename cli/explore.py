"""`guildgraph explore`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from .options import OpenIt, Pseudonyms, project_world
from .status import notice, open_in_browser


def explore(
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help="[default: a free one]", show_default=False
        ),
    ] = 0,
    world: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The world to open first. [default: the project's]"),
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
            # Every user can read a browser's arguments, so it gets a private file that leads on.
            page = Path(folder, "explore.html")
            page.write_text(f'<meta http-equiv="refresh" content="0; url={address}">', "utf-8")
            open_in_browser(page.as_uri())

    with TemporaryDirectory(prefix="guildgraph-") as folder:
        serve(port, world or project_world(), pseudonyms, ready)
