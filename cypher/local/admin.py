"""Neo4j's admin tool, which works on the files of a store while no server does."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..failures import DRIVER_ERRORS
from . import jars, java
from .disk import exclusive
from .home import DATABASE
from .server import LocalServer


def is_busy(server: LocalServer) -> bool:
    """A job keeps a transaction open from its start to its end."""
    if (running := server.running()) is None:
        return False
    try:
        transactions = server.home.query(running.bolt, "SHOW TRANSACTIONS YIELD database")
    except (*DRIVER_ERRORS, FileNotFoundError):
        return False  # A server that cannot be used runs no job, and may be why one restores.
    return transactions.count({"database": DATABASE}) > 1


@contextmanager
def scratch_folder(server: LocalServer) -> Iterator[Path]:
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


def log_of(scratch: Path) -> Path:
    return scratch.with_name("admin.log")


def start(
    neo4j_home: Path, scratch: Path, *arguments: str, stdin: Path = Path(os.devnull)
) -> subprocess.Popen[bytes]:
    """Start `neo4j-admin database ...` on the store in a folder."""
    tool = [f"--class-path={jars.cache() / '*'}", "org.neo4j.cli.AdminTool", "database"]
    return java.spawn(neo4j_home, [*tool, *arguments], log_of(scratch), stdin)


def run(
    neo4j_home: Path, scratch: Path, command: str, *options: str, stdin: Path = Path(os.devnull)
) -> str | None:
    """Run one of its commands to the end. Returns why it failed, if so."""
    process = start(neo4j_home, scratch, command, DATABASE, "--verbose", *options, stdin=stdin)
    return java.failure(log_of(scratch)) if process.wait() else None
