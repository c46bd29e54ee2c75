"""Cypher from Python."""

import logging
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..cypher import named
from ..cypher.adhoc import run_cypher
from ..cypher.database import Database
from ..engine.connection import connect
from ..engine.pseudonyms import shown_as
from ..model.errors import NoDataError, UsageError

log = logging.getLogger("guildgraph")


def query(
    cypher: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    world: str = "default",
    write: bool = False,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """Run Cypher, or the query of that name. It may use `$world`, and only reads unless `write`.

    In your own Cypher, `pseudonyms` replaces every value that is a player's id, whatever it means.
    """
    given = {"world": world, **(parameters or {})}
    if is_named := re.fullmatch(r"[\w-]+", cypher):
        known = named.named_queries()
        if cypher not in known:
            raise UsageError(f"There is no query named {cypher!r}. `guildgraph query` lists them.")
        cypher, given, needs = known[cypher].text, known[cypher].bind(given), known[cypher].needs
    database = connect()
    frame = run_cypher(database, cypher, given, write=write)
    if is_named and frame.empty:
        _check_world(database, given["world"], strict=True)
        if needs:
            log.info("The query found nothing. It needs `%s`.", needs)
    elif "$world" in cypher and not (is_named or write):
        _check_world(database, given["world"], strict=False)
    return shown_as(database, world, pseudonyms).table(frame, any_column=not is_named)


def named_queries() -> pd.DataFrame:
    """The queries that `query` knows by name, and the question that each answers."""
    rows = [(query.name, query.usage, query.question) for query in named.named_queries().values()]
    return pd.DataFrame(rows, columns=["name", "parameters", "question"])


def _check_world(database: Database, name: str, *, strict: bool) -> None:
    """Users' own Cypher gets only a warning, since it may count what a drop has left."""
    if database.read("worlds.state", world=name):
        return
    from ..engine.reading.world import (
        existing_state,  # It would slow every query's start by a tenth.
    )

    try:
        existing_state(database, name)
    except NoDataError as error:
        if strict:
            raise
        log.warning("%s", error)
