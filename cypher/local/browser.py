"""Neo4j Browser, served by the local server with our style and guide beside it."""

import zipfile

from . import jars
from .home import Home


def install(home: Home) -> None:
    """Unpack Browser onto the class path, where files added to it are served too."""
    if not home.web.exists():
        jar = next(jar for jar in jars.pinned() if ":neo4j-browser:" in jar.coordinates)
        part = home.web.with_name("web.part")
        with zipfile.ZipFile(jars.cache() / jar.name) as archive:
            archive.extractall(part, [n for n in archive.namelist() if n.startswith("browser/")])
        part.rename(home.web)
