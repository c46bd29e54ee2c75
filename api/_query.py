"""Cypher from Python."""

import logging
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..cypher import named
from ..cypher.adhoc import run_cypher
from ..model.errors import UsageError
from ._internal.connection import connect

log = logging.getLogger("guildgraph")


def query(
    cypher: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    world: str = "default",
    write: bool = False,
) -> pd.DataFrame:
    """Run Cypher, or the query of that name. It may use `$world`, and only reads unless `write`."""
    given = {"world": world, **(parameters or {})}
    if is_named := re.fullmatch(r"[\w-]+", cypher):
        known = named.named_queries()
        if cypher not in known:
            raise UsageError(f"There is no query named {cypher!r}. `guildgraph query` lists them.")
        cypher, given = known[cypher].text, known[cypher].bind(given)
    database = connect()
    columns, rows = run_cypher(database, cypher, given, write=write)
    # A user's own Cypher may count what a drop left, or keep other nodes under any world's name.
    doubtful = not rows if is_named else "$world" in cypher and not write
    if doubtful and not database.read("worlds.state", world=given["world"]):
        from ._internal.world import no_such_world  # Slow to import, and a query should be quick.

        if is_named:
            raise no_such_world(database, given["world"])
        log.warning("%s", no_such_world(database, given["world"]))
    frame = pd.DataFrame(rows, columns=columns)
    for place, name in enumerate(columns):
        # Beside a null, pandas would turn whole numbers into floats.
        if frame[name].dtype == float and not any(isinstance(row[place], float) for row in rows):
            frame[name] = pd.array([row[place] for row in rows], dtype="Int64")
    return frame


def named_queries() -> pd.DataFrame:
    """The queries that `query` knows by name, and the question that each answers."""
    rows = [(query.name, query.usage, query.question) for query in named.named_queries().values()]
    return pd.DataFrame(rows, columns=["name", "parameters", "question"])
