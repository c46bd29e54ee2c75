"""`guildgraph query`."""

import json
from typing import Annotated, Any

import typer

from .. import api
from .options import Format, Output, Pseudonyms, World, pairs
from .output import show


def query(
    cypher: Annotated[str | None, typer.Argument(metavar="[CYPHER|NAME]")] = None,
    parameters: Annotated[
        list[str] | None,
        typer.Option(
            "--param",
            metavar="KEY=VALUE",
            help="Set $KEY to text. KEY:=VALUE reads JSON instead, as in limit:=10.",
        ),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Allow changes to the graph.")] = False,
    world: World = "default",
    pseudonyms: Pseudonyms = False,
    output: Output = Format.TABLE,
) -> None:
    """Run Cypher or a named query. With neither, list the named queries.

    Example: guildgraph query 'MATCH (g:Guild {world: $world}) RETURN g.id'
    """
    if cypher is None:
        show(api.named_queries(), output)
        return
    given = dict(_typed(*pair) for pair in pairs(parameters, "--param").items())
    show(api.query(cypher, given, world=world, write=write, pseudonyms=pseudonyms), output)


def _typed(key: str, value: str) -> tuple[str, Any]:
    if not key.endswith(":"):
        return key, value
    try:
        return key[:-1], json.loads(value)
    except json.JSONDecodeError:
        raise typer.BadParameter(f"{value!r} is not JSON.", param_hint="--param") from None
