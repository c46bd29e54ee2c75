"""Where the local server keeps what, under GUILDGRAPH_HOME."""

from pathlib import Path
from typing import Any, NamedTuple

from ..settings import Settings

HOST = "127.0.0.1"
USERNAME = "neo4j"
DATABASE = "neo4j"


class Running(NamedTuple):
    """A server that has answered a query. `Home.record` holds it until it is stopped."""

    pid: int
    bolt: int
    http: int


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.password = root / "password"
        self.overrides = root / "neo4j.conf"  # the user's own settings, if any
        self.log = root / "neo4j.log"
        self.ports = root / "ports.json"
        self.record = root / "running.json"
        self.neo4j = root / "neo4j"  # what Neo4j calls its home
        self.debug_log = self.neo4j / "logs" / "debug.log"
        self.data = self.neo4j / "data"
        self.incoming = self.neo4j / "data.incoming"  # a restored store that is to replace `data`
        # Marks a store that has never been up. Neo4j cannot recover one that it only half created.
        self.unfinished = self.data / "unfinished"
        self.plugins = self.neo4j / "plugins"
        self.web = self.neo4j / "web"

    def settings(self, bolt: int) -> Settings:
        password = self.password.read_text(encoding="utf-8").strip()
        return Settings(f"bolt://{HOST}:{bolt}", USERNAME, password, DATABASE, self.root)

    def query(self, bolt: int, cypher: str) -> list[dict[str, Any]]:
        """Run Cypher on the server at this port. Failures are the driver's own."""
        from neo4j import GraphDatabase

        settings = self.settings(bolt)
        with (
            GraphDatabase.driver(settings.uri, auth=settings.auth) as driver,
            driver.session(database=DATABASE) as session,
        ):
            return session.run(cypher).data()

    def stopped_cleanly(self) -> bool:
        output = self.log.read_bytes() if self.log.exists() else b""
        return b"Started." in output and output.rstrip().endswith(b"Stopped.")
