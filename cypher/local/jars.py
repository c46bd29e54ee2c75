"""Neo4j's jars: pinned in jars.txt, fetched from Maven Central once and checked at every start."""

import hashlib
import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from ...model import progress
from ...model.errors import DatabaseError
from . import NEO4J_VERSION
from .disk import exclusive, write_private

log = logging.getLogger("guildgraph")

CONNECTIONS = 8
_LISTING = Path(__file__).with_name("jars.txt")


@dataclass(frozen=True, slots=True)
class Jar:
    coordinates: str
    """group:artifact:version, and :classifier if it has one."""
    sha256: str

    @property
    def name(self) -> str:
        return "-".join(self.coordinates.split(":")[1:]) + ".jar"

    @property
    def repository_path(self) -> str:
        group, artifact, version = self.coordinates.split(":")[:3]
        return "/".join([*group.split("."), artifact, version, self.name])

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def pinned(listing: Path = _LISTING) -> list[Jar]:
    lines = listing.read_text(encoding="utf-8").splitlines()
    return [Jar(*line.split()) for line in lines if not line.startswith("#")]


def cache() -> Path:
    """The folder of this version's jars, shared by all of the user's servers."""
    root = os.environ.get("GUILDGRAPH_CACHE") or platformdirs.user_cache_dir("guildgraph")
    return Path(root).expanduser().resolve() / f"neo4j-{NEO4J_VERSION}"


def fetch(jars: Sequence[Jar], folder: Path, repository: str | None = None) -> None:
    """Make the folder hold each jar intact, downloading those that are missing or damaged."""
    with exclusive(folder):
        wanted = [jar for jar in jars if not _is_intact(jar, folder / jar.name)]
        if wanted:
            _download(wanted, folder, repository)


def _is_intact(jar: Jar, path: Path) -> bool:
    if not path.exists():
        return False
    intact = jar.matches(path.read_bytes())
    if not intact:
        log.warning("%s is damaged (its SHA-256 sum is wrong), so it is fetched again.", path)
    return intact


def _download(jars: Sequence[Jar], folder: Path, repository: str | None) -> None:
    # jgo's own download opens two connections a jar, and neither checks nor renames what it writes.
    import requests
    from jgo.constants import MAVEN_CENTRAL_URL
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    def download(jar: Jar) -> None:
        url = f"{repository or MAVEN_CENTRAL_URL}/{jar.repository_path}"
        try:
            response = session.get(url, timeout=60)
            response.raise_for_status()
        except requests.RequestException as error:
            raise DatabaseError(
                f"Cannot download {jar.name} for the local Neo4j: {error}\n"
                "Check the network and try again, or set NEO4J_URI to a server of your own."
            ) from error
        if not jar.matches(response.content):
            raise DatabaseError(
                f"{jar.name} arrived damaged (its SHA-256 sum is wrong) and was discarded. "
                "Try again, and check any proxy on the way."
            )
        write_private(folder / jar.name, response.content)

    retry = Retry(total=3, backoff_factor=0.5, status_forcelist=[429, 500, 502, 503, 504])
    with (
        requests.Session() as session,
        ThreadPoolExecutor(CONNECTIONS) as pool,
        progress.task("Downloading Neo4j, once", len(jars)) as advance,
    ):
        session.mount("https://", HTTPAdapter(max_retries=retry))
        for _ in pool.map(download, jars):
            advance(1)
