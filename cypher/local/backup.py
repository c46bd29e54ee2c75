"""Backups of the local database, as Neo4j's own dump files, which any Neo4j 5.26 can load."""

import shutil
from pathlib import Path

from ...model import progress
from ...model.errors import BusyError, DatabaseError, InputError, NoDataError
from ...model.files import atomic_write
from . import admin, store
from .home import DATABASE
from .server import LocalServer


def back_up(server: LocalServer, target: Path) -> None:
    """Write the whole database to one file, which appears only once it is complete."""
    home = server.home
    if not store.exists(home):
        raise NoDataError(f"There is no local database in {home.root} to back up.")
    _refuse_if_busy(server)
    with admin.scratch_folder(server) as scratch:
        with server.paused(recovered=True), progress.task("Backing up"):
            if cause := admin.run(home.neo4j, scratch, "dump", f"--to-path={scratch}"):
                raise DatabaseError(f"The backup failed: {cause}")
        try:
            with atomic_write(target) as part:
                shutil.move(scratch / f"{DATABASE}.dump", part)
        except OSError as error:
            raise DatabaseError(f"Cannot write {target}: {error.strerror}.") from error


def restore(server: LocalServer, archive: Path) -> None:
    """Replace the whole database. The archive is first unpacked and checked in another folder."""
    with admin.scratch_folder(server) as scratch:
        skipped = [f"--check-{part}=false" for part in ("indexes", "graph", "counts")]
        with progress.task("Unpacking the backup"):
            cause = admin.run(scratch, scratch, "load", "--from-stdin", stdin=archive) or admin.run(
                scratch, scratch, "check", "--max-off-heap-memory=256m", *skipped
            )
        if cause:
            raise InputError(f"Nothing was changed, because {archive} cannot be restored: {cause}")
        _refuse_if_busy(server)
        with server.paused():
            store.replace(server.home, scratch / "data")


def _refuse_if_busy(server: LocalServer) -> None:
    if admin.is_busy(server):
        raise BusyError(
            "The database is in use, and must stop for this. "
            "Try again when the job has ended, or end it with `guildgraph db stop`."
        )
