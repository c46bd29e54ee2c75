"""Serving the explorer on this machine."""

import logging
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

from waitress.server import create_server

from ..api.explorer import Explorer
from ..model import progress
from ..model.errors import DatabaseError, GuildgraphError
from ..model.time import Period
from .app import create_app

log = logging.getLogger("guildgraph")

HOST = "127.0.0.1"


def serve(port: int, world: str | None, pseudonyms: bool, ready: Callable[[str], None]) -> None:
    """Run until Ctrl-C. `ready` gets the address once it answers. Port 0 takes a free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        raise GuildgraphError(
            f"Port {port} is taken or not allowed. Give another --port."
        ) from None
    explorer, token = Explorer(pseudonyms=pseudonyms), secrets.token_urlsafe(24)
    address, start_error = f"http://{HOST}:{listener.getsockname()[1]}/?token={token}", None
    # The address must be the first line of output.
    with progress.hidden():
        try:
            world = explorer.start(world)
        except DatabaseError as error:
            start_error = error
        server = create_server(create_app(explorer, token, world), sockets=[listener], threads=8)
        ready(address)
        if start_error:
            log.warning("%s", start_error)
        # From here on, each page says what concerns it.
        log.setLevel(logging.ERROR)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        if world is not None:
            Thread(target=_warm_up, args=(explorer, world), daemon=True).start()
        server.run()


def _warm_up(explorer: Explorer, world: str) -> None:
    with suppress(GuildgraphError):  # The page will say what is wrong.
        explorer.world(world, Period())
        explorer.warm_up(world)
