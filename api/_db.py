"""Managing the local Neo4j. A server that NEO4J_URI names is never started or stopped."""

import logging
import os
from pathlib import Path

import pandas as pd

from ..cypher import database as stored
from ..cypher.database import FORMAT, read_format
from ..cypher.local import backup, browser, java
from ..cypher.local.server import LocalServer
from ..cypher.settings import from_environment
from ..engine.connection import connect, renew_guide
from ..model.errors import DatabaseError, InputError

log = logging.getLogger("guildgraph")


def db_start() -> pd.DataFrame:
    """Start the local server unless it is running, and return its status.

    A store of an earlier release is upgraded, also on your own server.
    """
    connect(writes=True)
    return db_status()


def db_stop() -> bool:
    """Stop the local server, and say whether it was running."""
    return LocalServer.default().stop()


def db_status() -> pd.DataFrame:
    """One row on the server in use, without starting it. It never holds the password.

    If NEO4J_URI names a server that cannot be used, the error says why.
    """
    server = LocalServer.default()
    row: dict[str, object] = {"server": "local", "state": "stopped", "home": str(server.home.root)}
    if settings := from_environment():
        if (version := read_format(stored.connect(settings))[0]) != FORMAT:
            log.warning("It has the earlier format %s. A command that writes upgrades it.", version)
        row = {"server": "NEO4J_URI"}
    elif running := server.running():
        settings = server.start()
        row["password_file"], row["pid"] = str(server.home.password), running.pid
        row["browser"] = browser.address(running.bolt, running.http)
    elif unready := java.find(server.home.neo4j):
        row |= {"state": "starting", "pid": unready[0].pid}
    if settings:
        row |= {"state": "running", "uri": settings.uri, "username": settings.username}
    columns = ["server", "state", "uri", "username", "password_file", "browser", "home", "pid"]
    return pd.DataFrame([dict.fromkeys(columns) | row])


def db_browser() -> str:
    """The address of Neo4j Browser on the local server, which is started if need be."""
    _local("open that server's own Browser, usually on port 7474. The named queries paste into it")
    renew_guide(connect())
    return str(db_status()["browser"].iloc[0])


def db_backup(path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write every world of the local database to one file. The server pauses meanwhile."""
    server, target = _local("back it up with `neo4j-admin database dump`"), Path(path)
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"Cannot write {target}: name a file in a folder that exists.")
    if target.exists() and not overwrite:
        raise InputError(f"{target} exists. Add --overwrite to replace it.")
    backup.back_up(server, target)


def db_restore(path: str | os.PathLike[str]) -> None:
    """Replace every world of the local database with those of a backup. This does not ask."""
    server = _local("restore it with `neo4j-admin database load`")
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}.")
    backup.restore(server, Path(path))


def _local(instead: str) -> LocalServer:
    if from_environment():
        raise DatabaseError(
            f"This is for the local server, but NEO4J_URI names your own. Unset it, or {instead}."
        )
    return LocalServer.default()
