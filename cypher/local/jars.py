"""Neo4j's jars: pinned in jars.txt, fetched from Maven Central once and checked at every start."""

import logging
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import platformdirs

from ...model import progress
from ...model.errors import DatabaseError
from . import NEO4J_VERSION
from .disk import exclusive, write_private

log = logging.getLogger("guildgraph")

CONNECTIONS = 8
_LISTING = Path(__file__).with_name("jars.txt")


def pinned(listing: Path = _LISTING) -> dict[str, str]:
    """The SHA-256 sum of each jar, by its `group:artifact:version` and any `:classifier`."""
    lines = listing.read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines if not line.startswith("#"))


def file_name(jar: str) -> str:
    return "-".join(jar.split(":")[1:]) + ".jar"


def cache() -> Path:
    """The folder of this version's jars, shared by all of the user's servers."""
    root = os.environ.get("GUILDGRAPH_CACHE") or platformdirs.user_cache_dir("guildgraph")
    return Path(root).expanduser().resolve() / f"neo4j-{NEO4J_VERSION}"


def fetch(sums: Mapping[str, str], folder: Path, repository: str | None = None) -> None:
    """Make the folder hold each jar intact, downloading those that are missing or damaged."""
    with exclusive(folder):
        wanted = dict(sums)
        for jar, pinned_sum in sums.items():
            if not (path := folder / file_name(jar)).exists():
                continue
            if sha256(path.read_bytes()).hexdigest() == pinned_sum:
                del wanted[jar]
            else:
                log.warning("%s is damaged (its SHA-256 sum is wrong). Fetching it again.", path)
        if wanted:
            _download(wanted, folder, repository)


def _download(sums: Mapping[str, str], folder: Path, repository: str | None) -> None:
    # jgo's own download opens two connections a jar, which takes ten times as long.
    import requests
    from jgo.constants import MAVEN_CENTRAL_URL
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    def download(jar: str) -> None:
        (group, artifact, version, *_), name = jar.split(":"), file_name(jar)
        url = "/".join(
            [repository or MAVEN_CENTRAL_URL, *group.split("."), artifact, version, name]
        )
        try:
            response = session.get(url, timeout=60)
            response.raise_for_status()
        except requests.RequestException as error:
            raise DatabaseError(
                f"Cannot download {name} for the local Neo4j: {error}\n"
                "Check the network and try again, or set NEO4J_URI to a server of your own."
            ) from error
        if sha256(response.content).hexdigest() != sums[jar]:
            raise DatabaseError(
                f"{name} arrived damaged (its SHA-256 sum is wrong) and was discarded. "
                "Try again, and check any proxy on the way."
            )
        write_private(folder / name, response.content)

    retry = Retry(total=3, backoff_factor=0.5, status_forcelist=[429, 500, 502, 503, 504])
    with (
        requests.Session() as session,
        ThreadPoolExecutor(CONNECTIONS) as pool,
        progress.task("Downloading Neo4j, once", len(sums)) as advance,
    ):
        session.mount("https://", HTTPAdapter(max_retries=retry))
        for _ in pool.map(download, sums):
            advance(1)
