"""Neo4j Browser, served by the local server with our style and guide beside it."""

import json
import zipfile
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlencode

import jinja2

from ..named import named_queries
from . import jars
from .disk import write_whole
from .home import HOST, USERNAME, Home

_GUIDE = "guildgraph.html"
_STYLE = {
    "node": {"color": "#D9C8AE", "border-color": "#FFFFFF", "text-color-internal": "#1A1B1D"},
    "node.Player": {"color": "#57C7E3", "caption": "{id}"},
    "node.Guild": {"color": "#F79767", "caption": "{id}", "diameter": "80px"},
    "node.Community": {"color": "#8DCC93", "caption": "{activity} {id}", "diameter": "65px"},
    "node.Session": {"color": "#C990C0", "caption": "{activity} {zone}", "diameter": "65px"},
    "node.Activity": {"color": "#FFC454", "caption": "{name}", "diameter": "80px"},
    "node.Team": {"color": "#F16667", "caption": "team {id}", "diameter": "65px"},
    "node.Move": {"color": "#ECB5C9", "caption": "{event}", "diameter": "65px"},
    "node.Run": {"color": "#D9C8AE", "caption": "{activity} {method}"},
    "node.World": {"color": "#D9C8AE", "caption": "{world}"},
    "relationship.MEMBER_OF": {"color": "#F79767"},
    "relationship.IN_COMMUNITY": {"color": "#5DB665"},
    "relationship.INTERACTED": {"caption": "{activity}"},
    "relationship.LINKED": {"caption": "{activity}"},
    "relationship.RELATED": {"caption": "{relation}"},
    "relationship.BECAME": {"caption": "{kind}"},
}


def after_login(http: int) -> str:
    """Browser's first commands. The guide opens in a drawer, which later results do not push out.

    Left to itself, Browser adds every stored relationship between a result's nodes, ended ones too.
    """
    guide = f"http://{HOST}:{http}/browser/{_GUIDE}"
    return f"config autoComplete: false; style {json.dumps(_STYLE)}; guide {guide}"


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
    if not (home.web / "browser" / _GUIDE).exists():
        write_guide(home, [])


def write_guide(home: Home, worlds: Iterable[str]) -> None:
    """Anyone on this machine can fetch it, so it names the worlds and no guild or player."""
    template = Path(__file__).with_name("guide.html").read_text(encoding="utf-8")
    guide = jinja2.Template(template, autoescape=True).render(
        queries=named_queries().values(), worlds=[(name, json.dumps(name)) for name in worlds]
    )
    write_whole(home.web / "browser" / _GUIDE, guide.encode())
