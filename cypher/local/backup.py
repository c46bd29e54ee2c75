"""Backups of the local database, as Neo4j's own dump files, which any Neo4j 5.26 can load."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...model import progress
from ...model.errors import BusyError, DatabaseError, InputError, NoDataError
from ..failures import DRIVER_ERRORS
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
    with _scratch_folder(server) as scratch:
        with server.paused(recovered=True), progress.task("Backing up"):
            if cause := _admin(home.neo4j, scratch, "dump", f"--to-path={scratch}"):
                raise DatabaseError(f"The backup failed: {cause}")
        part = target.with_name(target.name + ".part")
        try:
            shutil.move(scratch / f"{DATABASE}.dump", part)
            part.replace(target)
        except OSError as error:
            part.unlink(missing_ok=True)
            raise DatabaseError(f"Cannot write {target}: {error.strerror}.") from error


def restore(server: LocalServer, archive: Path) -> None:
    """Replace the whole database. The archive is first unpacked and checked in another folder."""
    with _scratch_folder(server) as scratch:
        skipped = [f"--check-{part}=false" for part in ("indexes", "graph", "counts")]
        with progress.task("Unpacking the backup"):
            cause = _admin(scratch, scratch, "load", "--from-stdin", stdin=archive) or _admin(
                scratch, scratch, "check", "--max-off-heap-memory=256m", *skipped
            )
        if cause:
            raise InputError(f"Nothing was changed, because {archive} cannot be restored: {cause}")
        _refuse_if_busy(server)
        with server.paused():
            store.replace(server.home, scratch / "data")


def _refuse_if_busy(server: LocalServer) -> None:
    """A job keeps a transaction open from its start to its end."""
    if (running := server.running()) is None:
        return
    try:
        transactions = server.home.query(running.bolt, "SHOW TRANSACTIONS YIELD database")
    except (*DRIVER_ERRORS, FileNotFoundError):
        return  # A server that cannot be used runs no job, and may be the reason for a restore.
    if transactions.count({"database": DATABASE}) > 1:
        raise BusyError(
            "The database is in use, and must stop for this. "
            "Try again when the job has ended, or end it with `guildgraph db stop`."
        )


@contextmanager
def _scratch_folder(server: LocalServer) -> Iterator[Path]:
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


def _admin(
    neo4j_home: Path, scratch: Path, command: str, *options: str, stdin: Path = Path(os.devnull)
) -> str | None:
    """Run `neo4j-admin database COMMAND` on the store in a folder. Returns why it failed, if so."""
    arguments = ["org.neo4j.cli.AdminTool", "database", command, DATABASE, "--verbose", *options]
    log = scratch.with_name("admin.log")
    process = java.spawn(neo4j_home, [f"--class-path={jars.cache() / '*'}", *arguments], log, stdin)
    return java.failure(log) if process.wait() else None
