"""Neo4j Browser, served by the local server with our style and guide beside it."""

import zipfile
from pathlib import Path
from urllib.parse import urlencode

import jinja2

from ..named import named_queries
from . import jars
from .disk import write_private
from .home import HOST, USERNAME, Home

_HERE = Path(__file__).parent


def address(bolt: int, http: int) -> str:
    """The log-in page, with all but the password filled in."""
    query = urlencode({"dbms": f"bolt://{USERNAME}@{HOST}:{bolt}"}, safe=":/@")
    return f"http://{HOST}:{http}/browser/?{query}"


def install(home: Home) -> None:
    """Unpack Browser onto the class path, where files added to it are served too."""
    if not home.web.exists():
        jar = next(jar for jar in jars.pinned() if ":neo4j-browser:" in jar.coordinates)
        part = home.web.with_name("web.part")
        with zipfile.ZipFile(jars.cache() / jar.name) as archive:
            archive.extractall(part, [n for n in archive.namelist() if n.startswith("browser/")])
        part.rename(home.web)
    served = home.web / "browser"
    write_private(served / "guildgraph.grass", (_HERE / "style.grass").read_bytes())
    write_private(served / "guildgraph.html", _guide().encode())


def _guide() -> str:
    template = jinja2.Template((_HERE / "guide.html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(queries=named_queries().values())
