"""One start of the local server. Each step can be killed at any point and simply run again."""

import json
import logging
import os
import re
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from string import Template

from neo4j import exceptions

from ...model import progress
from ...model.errors import DatabaseError
from ..failures import DRIVER_ERRORS
from . import browser, jars, java, store
from .disk import is_full, write_whole
from .home import HOST, Home, Running

log = logging.getLogger("guildgraph")

START_SECONDS = 900
"""Long enough to recover a large store after a crash, on a busy machine."""


def launch(home: Home) -> Running:
    """Start the server and wait until it answers."""
    try:
        return _launch(home, "")
    except DatabaseError:
        if is_full(home.root) or not _log_was_cut_by_full_disk(home):
            raise
    log.warning("Neo4j's disk was full. Discarding the transaction that it could not finish.")
    return _launch(home, "internal.dbms.tx_log.fail_on_corrupted_log_files=false\n")


def _log_was_cut_by_full_disk(home: Home) -> bool:
    """Only then is a damaged end of the transaction log known to hold nothing committed."""
    output = home.debug_log.read_bytes() if home.debug_log.exists() else b""
    since = output.rpartition(b"Recovery completed")[2]
    return b"No space left on device" in since and b"Recovery required" in since


def _launch(home: Home, more_settings: str) -> Running:
    jars.fetch(jars.pinned(), jars.cache())
    with progress.task("Starting Neo4j"):
        store.prepare(home)
        browser.install(home)
        bolt, http = choose_ports(home.ports)
        heap = _configure(home, bolt, http, more_settings)
        class_path = [home.web, home.plugins / "*", jars.cache() / "*"]
        arguments = [
            *([f"-Xmx{heap}"] if heap else []),
            f"--class-path={os.pathsep.join(map(str, class_path))}",
            "org.neo4j.server.CommunityEntryPoint",
            f"--home-dir={home.neo4j}",
            f"--config-dir={home.neo4j / 'conf'}",
            "--console-mode",
        ]
        with java.killed_on_failure(home.neo4j):
            process = java.spawn(home.neo4j, arguments, home.log)
            _await_start(home, process)
            _check_database(home, bolt)
        home.unfinished.unlink(missing_ok=True)
    running = Running(process.pid, bolt, http)
    write_whole(home.record, json.dumps(running._asdict()).encode())
    return running


def choose_ports(remembered: Path) -> list[int]:
    """Two free ports: the last ones if possible, so that bookmarks and notebooks keep working."""
    ports = []
    with ExitStack() as held:
        for wanted in json.loads(remembered.read_bytes()) if remembered.exists() else [0, 0]:
            try:
                listener = socket.create_server((HOST, wanted))
            except OSError:
                listener = socket.create_server((HOST, 0))
                log.warning("Port %d is taken, so the local Neo4j moves to a free one.", wanted)
            ports.append(held.enter_context(listener).getsockname()[1])
    write_whole(remembered, json.dumps(ports).encode())
    return ports


def _configure(home: Home, bolt: int, http: int, more: str) -> str | None:
    """Write our settings overlaid with the user's. Returns any heap size, which Java is told."""
    ours = Template(Path(__file__).with_name("neo4j.conf").read_text(encoding="utf-8"))
    text = ours.substitute(bolt=bolt, http=http, after_login=browser.after_login(http)) + more
    if home.overrides.exists():
        text += home.overrides.read_text(encoding="utf-8-sig")
    settings = dict(re.findall(r"^[ \t]*([\w.]+)[ \t]*=[ \t]*(.*?)[ \t]*$", text, re.MULTILINE))
    lines = [f"{key}={value}\n" for key, value in settings.items()]
    (home.neo4j / "conf").mkdir(exist_ok=True)
    write_whole(home.neo4j / "conf" / "neo4j.conf", "".join(lines).encode())
    return settings.get("server.memory.heap.max_size")


def _await_start(home: Home, process: subprocess.Popen[bytes]) -> None:
    # An open port proves nothing: it may be another program's, which must not get the password.
    deadline = time.monotonic() + START_SECONDS
    while not re.search(rb"INFO +Started\.", home.log.read_bytes()):
        # On a full disk Neo4j neither starts nor exits.
        if process.poll() is not None or is_full(home.root) or time.monotonic() > deadline:
            raise DatabaseError(f"Neo4j did not start: {java.failure(home.log)}")
        time.sleep(0.05)


def _check_database(home: Home, bolt: int) -> None:
    try:
        home.query(bolt, "RETURN 1")
    except exceptions.AuthError:
        raise DatabaseError(
            f"Neo4j refuses the password in {home.password}. If you changed it, write the new one "
            "there. Or delete that file to get another; the graph is kept."
        ) from None
    except DRIVER_ERRORS as error:
        cause = java.failure(home.debug_log)
        raise DatabaseError(f"Neo4j cannot open its database: {cause}") from error
