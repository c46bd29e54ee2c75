"""Cypher from Python."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..cypher import named
from ..cypher.adhoc import run_cypher
from ..model.errors import UsageError
from ._internal.connection import connect


def query(
    cypher: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    world: str = "default",
    write: bool = False,
) -> pd.DataFrame:
    """Run Cypher, or the query of that name. It may use `$world`, and only reads unless `write`."""
    given = {"world": world, **(parameters or {})}
    if re.fullmatch(r"[\w-]+", cypher):
        known = named.named_queries()
        if cypher not in known:
            raise UsageError(f"There is no query named {cypher!r}. `guildgraph query` lists them.")
        cypher, given = known[cypher].text, known[cypher].bind(given)
    columns, rows = run_cypher(connect(), cypher, given, write=write)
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
