"""Starting, finding and stopping the local server.

Every command passes through here, so finding a running server imports and reads very little.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from ...model import progress
from ..settings import Settings
from . import java
from .disk import exclusive
from .home import Home, Running


class LocalServer:
    def __init__(self, home: Path) -> None:
        self.home = Home(home.expanduser().resolve())

    @classmethod
    def default(cls) -> "LocalServer":
        home = os.environ.get("GUILDGRAPH_HOME") or platformdirs.user_data_dir("guildgraph")
        return cls(Path(home))

    def running(self) -> Running | None:
        try:
            record = Running(**json.loads(self.home.record.read_bytes()))
        except (OSError, ValueError):
            return None
        return record if java.works_on(self.home.neo4j, record.pid) else None

    def start(self) -> Settings:
        """Start the server unless it is running, and say how to reach it."""
        if (running := self._usable()) is None:
            with exclusive(self.home.root):
                running = self._usable() or self._launch()
        return self.home.settings(running.bolt)

    def stop(self) -> bool:
        """Stop the server, and say whether there was one."""
        with exclusive(self.home.root):
            return self._stop()

    def kill(self) -> None:
        """End the server as a crash would. The next start recovers all that was committed."""
        self._stop(seconds=0)

    @contextmanager
    def paused(self, *, recovered: bool = False) -> Iterator[None]:
        """Keep the server stopped for a while, and then leave it as it was found.

        With `recovered`, a server that crashed is first run once, to bring its files up to date.
        """
        with exclusive(self.home.root):
            was_running = self.running() is not None
            self._stop()
            try:
                if recovered and not self.home.stopped_cleanly():
                    self._launch()
                    self._stop()
                yield
            finally:
                if was_running:
                    self._launch()

    def _usable(self) -> Running | None:
        return self.running() if self.home.password.exists() else None

    def _store_has_failed(self) -> bool:
        from ..failures import DRIVER_ERRORS, is_store_failure

        try:
            if running := self._usable():
                self.home.query(running.bolt, "RETURN 1")
        except DRIVER_ERRORS as error:
            return is_store_failure(error)
        return False

    def _launch(self) -> Running:
        from .launch import launch

        self._stop()  # whatever a killed command left half started or half stopped
        return launch(self.home)

    def _stop(self, seconds: float = java.STOP_SECONDS) -> bool:
        if seconds and self._store_has_failed():
            seconds = 0  # Stopped gently, it would append half a transaction to its log.
        self.home.record.unlink(missing_ok=True)
        processes = java.find(self.home.neo4j)
        for process in processes:
            with progress.task("Stopping Neo4j"):
                java.end(process, seconds)
        return bool(processes)
