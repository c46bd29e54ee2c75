"""`guildgraph query`."""

import json
from typing import Annotated, Any

import typer

from .. import api
from .options import flag, option, pairs, takes
from .output import Format, show


@takes("world pseudonyms")
def query(
    output: Format,
    cypher: Annotated[str | None, typer.Argument(metavar="[CYPHER|NAME]")] = None,
    parameters: list[str] | None = option(
        "--param KEY=VALUE", "Set $KEY to text. KEY:=VALUE reads JSON instead, as in limit:=10."
    ),
    write: bool = flag("--write", "Allow changes to the graph."),
    **options: Any,
) -> None:
    """Run Cypher or a named query. With neither, list the named queries.

    Example: guildgraph query 'MATCH (g:Guild {world: $world}) RETURN g.id'
    """
    if cypher is None:
        show(api.named_queries(), output)
        return
    given = dict(_typed(*pair) for pair in pairs(parameters, "--param").items())
    show(api.query(cypher, given, write=write, **options), output)


def _typed(key: str, value: str) -> tuple[str, Any]:
    if not key.endswith(":"):
        return key, value
    try:
        return key[:-1], json.loads(value)
    except json.JSONDecodeError:
        raise typer.BadParameter(f"{value!r} is not JSON.", param_hint="--param") from None
