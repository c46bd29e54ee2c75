"""Starting, finding and stopping the local server.

Every command passes through here, so finding a running server imports and reads very little.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from ...model import progress
from ..settings import Settings
from . import java
from .disk import exclusive, write_private
from .home import Home


@dataclass(frozen=True, slots=True)
class Running:
    """A server that has answered a query. `Home.record` holds it until it is stopped."""

    pid: int
    bolt: int
    http: int


class LocalServer:
    def __init__(self, home: Path) -> None:
        self.home = Home(home.expanduser().resolve())

    @classmethod
    def default(cls) -> "LocalServer":
        if home := os.environ.get("GUILDGRAPH_HOME"):
            return cls(Path(home))
        import platformdirs

        return cls(platformdirs.user_data_path("guildgraph"))

    def running(self) -> Running | None:
        try:
            record = Running(**json.loads(self.home.record.read_bytes()))
        except (OSError, ValueError):
            return None
        return record if java.works_on(self.home.neo4j, record.pid) else None

    def start(self) -> Settings:
        """Start the server unless it is running, and say how to reach it."""
        running = self.running()
        if running is None or not self.home.password.exists():
            with exclusive(self.home.root):
                running = self.running()
                if running is None or not self.home.password.exists():
                    running = self._launch()
        return self.home.settings(running.bolt)

    def stop(self) -> bool:
        """Stop the server, and say whether there was one."""
        with exclusive(self.home.root):
            return self._stop()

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

    def _launch(self) -> Running:
        from .launch import launch

        self._stop()  # whatever a killed command left half started or half stopped
        running = Running(*launch(self.home))
        write_private(self.home.record, json.dumps(asdict(running)).encode())
        return running

    def _stop(self) -> bool:
        self.home.record.unlink(missing_ok=True)
        processes = java.find(self.home.neo4j)
        for process in processes:
            with progress.task("Stopping Neo4j"):
                java.end(process)
        return bool(processes)
