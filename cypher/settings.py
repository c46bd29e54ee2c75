"""How to reach a Neo4j server."""

import os
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Settings:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str

    @property
    def auth(self) -> tuple[str, str]:
        return self.username, self.password


def from_environment() -> Settings | None:
    """The user's own server, if NEO4J_URI is set."""
    if not os.environ.get("NEO4J_URI"):
        return None
    return Settings(
        uri=os.environ["NEO4J_URI"],
        username=os.environ.get("NEO4J_USERNAME") or "neo4j",
        password=os.environ.get("NEO4J_PASSWORD", ""),
        database=os.environ.get("NEO4J_DATABASE") or "neo4j",
    )
