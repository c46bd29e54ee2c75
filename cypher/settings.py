"""How to reach a Neo4j server."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ..model.errors import DatabaseError


@dataclass(frozen=True, slots=True)
class Settings:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None
    """None until a connection has chosen one."""
    home: Path | None = None
    """The local server's folder."""

    @property
    def auth(self) -> tuple[str, str]:
        return self.username, self.password


def from_environment() -> Settings | None:
    """The user's own server, if NEO4J_URI is set."""
    get = os.environ.get
    if not (uri := get("NEO4J_URI")):
        return None
    # NEO4J_AUTH is written as for Neo4j's Docker image.
    auth = get("NEO4J_AUTH", "")
    username, slash, password = ("" if auth == "none" else auth).partition("/")
    if username and not slash and not get("NEO4J_PASSWORD"):
        raise DatabaseError("NEO4J_AUTH must be USER/PASSWORD, or none.")
    return Settings(
        uri=uri,
        username=get("NEO4J_USERNAME") or get("NEO4J_USER") or (slash and username) or "neo4j",
        password=get("NEO4J_PASSWORD") or password,
        database=get("NEO4J_DATABASE") or None,
    )
