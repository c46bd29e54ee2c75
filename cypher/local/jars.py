"""Neo4j's jars: pinned in jars.txt, fetched once and checked at every start."""

import logging
import os
import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import platformdirs

from ...model import progress
from ...model.errors import DatabaseError
from . import NEO4J_VERSION
from .disk import exclusive, write_whole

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


def fetch(sums: Mapping[str, str], folder: Path) -> None:
    """Make the folder hold each jar intact. One that already does may be read-only."""
    if not _unusable(sums, folder):
        return
    source = os.environ.get("GUILDGRAPH_MAVEN", "").rstrip("/")
    with exclusive(folder):
        wanted = _unusable(sums, folder)  # Another process may have held the lock to fetch them.
        by_hand = source and not source.startswith(("http://", "https://"))
        read = _folder_reader(Path(source).expanduser()) if by_hand else _downloader(source)

        def download(jar: str) -> None:
            path = folder / file_name(jar)
            if path.exists():
                log.warning("%s is damaged (its SHA-256 sum is wrong). Fetching it again.", path)
            content = read(jar)
            if sha256(content).hexdigest() != sums[jar]:
                raise DatabaseError(
                    f"{path.name} arrived damaged (its SHA-256 sum is wrong) and was discarded. "
                    "Try again, and check any proxy, mirror or copy on the way."
                )
            write_whole(path, content, mode=0o644)

        with (
            ThreadPoolExecutor(CONNECTIONS) as pool,
            progress.task("Downloading Neo4j, once", len(wanted)) as advance,
        ):
            for _ in pool.map(download, wanted):
                advance(1)


def _unusable(sums: Mapping[str, str], folder: Path) -> list[str]:
    """The jars that are missing or damaged."""
    paths = {jar: folder / file_name(jar) for jar in sums}
    return [
        jar
        for jar, path in paths.items()
        if not path.exists() or sha256(path.read_bytes()).hexdigest() != sums[jar]
    ]


def _folder_reader(folder: Path) -> Callable[[str], bytes]:
    """Jars are found by name at any depth, so a Maven repository serves as well as a flat copy."""
    found = {path.name: path for path in folder.rglob("*.jar")}

    def read(jar: str) -> bytes:
        if file_name(jar) not in found:
            raise DatabaseError(
                f"GUILDGRAPH_MAVEN names {folder}, which has no {file_name(jar)}. "
                f"The jars that Neo4j needs are listed in {_LISTING}."
            )
        return found[file_name(jar)].read_bytes()

    return read


def _downloader(mirror: str) -> Callable[[str], bytes]:
    # jgo's own download opens two connections a jar, which takes ten times as long.
    import requests
    from jgo.constants import MAVEN_CENTRAL_URL
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    session = requests.Session()
    retry = Retry(total=3, backoff_factor=0.5, status_forcelist=[429, 500, 502, 503, 504])
    session.mount(repository := mirror or MAVEN_CENTRAL_URL, HTTPAdapter(max_retries=retry))

    def read(jar: str) -> bytes:
        (group, artifact, version, *_), name = jar.split(":"), file_name(jar)
        try:
            url = "/".join([repository, *group.split("."), artifact, version, name])
            response = session.get(url, timeout=60)
            response.raise_for_status()
        except requests.RequestException as error:
            cause = re.sub(r"//\S*@", "//", str(error))  # A mirror's address may hold a password.
            raise DatabaseError(
                f"Cannot download {name} for the local Neo4j: {cause}\nCheck the network, set "
                "GUILDGRAPH_MAVEN to a mirror or a folder of the jars, or set NEO4J_URI to a "
                "server of your own."
            ) from None
        return response.content

    return read
