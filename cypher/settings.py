"""Which Neo4j to talk to: the user's own if the environment names one, or else the local server."""

import os
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Settings:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str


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


def resolve() -> Settings:
    """The server to use. The local one is started if need be."""
    from .local.server import LocalServer

    return from_environment() or LocalServer.default().start()
