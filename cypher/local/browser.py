"""Neo4j Browser, served by the local server with our style and guide beside it."""

import json
import zipfile
from pathlib import Path
from urllib.parse import urlencode

import jinja2

from ..named import named_queries
from . import jars
from .disk import write_whole
from .home import HOST, USERNAME, Home

_STYLE = {
    "node": {"color": "#D9C8AE", "border-color": "#FFFFFF", "text-color-internal": "#1A1B1D"},
    "node.Player": {"color": "#57C7E3", "caption": "{id}"},
    "node.Guild": {"color": "#F79767", "caption": "{id}", "diameter": "80px"},
    "node.Community": {"color": "#8DCC93", "caption": "{activity} {id}", "diameter": "65px"},
    "node.Session": {"color": "#C990C0", "caption": "{activity} {zone}", "diameter": "65px"},
    "node.Activity": {"color": "#FFC454", "caption": "{name}", "diameter": "80px"},
    "node.Run": {"color": "#D9C8AE", "caption": "{activity} {method}"},
    "node.World": {"color": "#D9C8AE", "caption": "{world}"},
    "relationship.MEMBER_OF": {"color": "#F79767"},
    "relationship.IN_COMMUNITY": {"color": "#5DB665"},
    "relationship.INTERACTED": {"caption": "{activity}"},
    "relationship.BECAME": {"caption": "{kind}"},
}


def after_login(http: int) -> str:
    """Browser's first commands. The style is inline, since a file's would push the guide down."""
    return f"style {json.dumps(_STYLE)}; play http://{HOST}:{http}/browser/guildgraph.html"


def address(bolt: int, http: int) -> str:
    """The log-in page, with all but the password filled in."""
    query = urlencode({"dbms": f"bolt://{USERNAME}@{HOST}:{bolt}"}, safe=":/@")
    return f"http://{HOST}:{http}/browser/?{query}"


def install(home: Home) -> None:
    """Unpack Browser onto the class path, where files added to it are served too."""
    if not home.web.exists():
        jar = next(jar for jar in jars.pinned() if ":neo4j-browser:" in jar)
        part = home.web.with_name("web.part")
        with zipfile.ZipFile(jars.cache() / jars.file_name(jar)) as archive:
            archive.extractall(part, [n for n in archive.namelist() if n.startswith("browser/")])
        part.rename(home.web)
    template = Path(__file__).with_name("guide.html").read_text(encoding="utf-8")
    guide = jinja2.Template(template, autoescape=True).render(queries=named_queries().values())
    write_whole(home.web / "browser" / "guildgraph.html", guide.encode())
