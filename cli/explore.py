"""`guildgraph explore`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from .options import OPEN_IT, option, project_world, takes
from .status import notice, open_in_browser


@takes("pseudonyms")
def explore(
    port: int = option(
        "--port N", "[default: a free one]", 0, min=0, max=65535, show_default=False
    ),
    world: str | None = option("--world NAME", "The world to open first. [default: the project's]"),
    pseudonyms: bool = False,
    open_it: bool = OPEN_IT,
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
