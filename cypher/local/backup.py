"""Backups of the local database, as Neo4j's own dump files, which any Neo4j 5.26 can load."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import neo4j

from ...model import progress
from ...model.errors import BusyError, DatabaseError, InputError, NoDataError
from . import jars, java, store
from .disk import exclusive
from .home import DATABASE
from .server import LocalServer


def back_up(server: LocalServer, target: Path) -> None:
    """Write the whole database to one file, which appears only once it is complete."""
    home = server.home
    if not store.exists(home):
        raise NoDataError(f"There is no local database in {home.root} to back up.")
    _refuse_if_busy(server)
    with _workshop(server) as workshop:
        with server.paused(recovered=True), progress.task("Backing up"):
            if not _admin(home.neo4j, workshop, "dump", f"--to-path={workshop}"):
                raise DatabaseError(f"The backup failed: {java.failure(_log(workshop))}")
        part = target.with_name(target.name + ".part")
        try:
            shutil.move(workshop / f"{DATABASE}.dump", part)
            part.replace(target)
        except OSError as error:
            part.unlink(missing_ok=True)
            raise DatabaseError(f"Cannot write {target}: {error.strerror}.") from error


def restore(server: LocalServer, archive: Path) -> None:
    """Replace the whole database. The archive is unpacked and opened aside before that."""
    with _workshop(server) as workshop:
        skipped = [f"--check-{part}=false" for part in ("indexes", "graph", "counts")]
        with progress.task("Unpacking the backup"):
            usable = _admin(workshop, workshop, "load", "--from-stdin", stdin=archive) and _admin(
                workshop, workshop, "check", "--max-off-heap-memory=256m", *skipped
            )
        if not usable:
            cause = java.failure(_log(workshop))
            raise InputError(f"Nothing was changed, because {archive} cannot be restored: {cause}")
        _refuse_if_busy(server)
        with server.paused():
            store.replace(server.home, workshop / "data")


def _refuse_if_busy(server: LocalServer) -> None:
    """A job keeps a transaction open from its start to its end."""
    if server.running() is None:
        return
    settings = server.start()
    auth = (settings.username, settings.password)
    try:
        with neo4j.GraphDatabase.driver(settings.uri, auth=auth) as driver:
            transactions = driver.execute_query("SHOW TRANSACTIONS YIELD database").records
    except (neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError):
        return  # a server in this state runs no job, and may be the reason for a restore
    if sum(row["database"] == DATABASE for row in transactions) > 1:
        raise BusyError(
            "The database is in use, and must stop for this. "
            "Try again when the job has ended, or end it with `guildgraph db stop`."
        )


@contextmanager
def _workshop(server: LocalServer) -> Iterator[Path]:
    """An empty folder on the store's disk, cleared of whatever a killed command left there."""
    jars.fetch(jars.pinned(), jars.cache())
    folder = server.home.root / "backup" / "work"

    def clear() -> None:
        for process in java.find(folder):
            java.end(process)
        shutil.rmtree(folder, ignore_errors=True)

    with exclusive(folder.parent):
        clear()
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            clear()


def _log(workshop: Path) -> Path:
    return workshop.with_name("admin.log")


def _admin(
    neo4j_home: Path, workshop: Path, command: str, *options: str, stdin: Path = Path(os.devnull)
) -> bool:
    """Run `neo4j-admin database COMMAND` on the store in a folder, and say whether it succeeded."""
    arguments = ["org.neo4j.cli.AdminTool", "database", command, DATABASE, "--verbose", *options]
    class_path = f"--class-path={jars.cache() / '*'}"
    return java.spawn(neo4j_home, [class_path, *arguments], _log(workshop), stdin).wait() == 0
