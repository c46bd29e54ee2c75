"""Cypher from Python."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from ..cypher import named
from ..cypher.adhoc import run_cypher
from ..cypher.database import Database
from ..engine.connection import connect
from ..engine.pseudonyms import Pseudonyms, id_mask, masked_in_any_world
from ..engine.reading.no_rows import why_no_rows
from ..engine.reading.world import World, existing_state
from ..engine.staleness import made_by, statuses, warn_if_stale
from ..model.errors import BusyError, NoDataError, UsageError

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

    In your own Cypher, `pseudonyms` replaces every value that is a player's id in any world.
    """
    given = {"world": world, **(parameters or {})}
    asked = _named(cypher) if re.fullmatch(r"[\w-]+", cypher) else None
    database = connect(writes=write)
    if asked:
        cypher, given = asked.text, asked.bind(given)
    frame = run_cypher(database, cypher, given, write=write)
    try:
        if asked:
            _warn_unless_current(database, given["world"], asked)
        elif "$world" in cypher and not write:
            existing_state(database, given["world"])
    except NoDataError as error:
        if asked and frame.empty:
            raise
        log.warning("%s", error)  # Users' own Cypher may count what a drop has left.
    if asked and frame.empty:
        with suppress(BusyError):
            source = World(database, given["world"])
            reason = why_no_rows(source, asked, given, id_mask(source, pseudonyms))
            log.info("The query found nothing. %s", reason)
    if not pseudonyms:
        return frame
    if asked:
        return Pseudonyms(database, given["world"]).table(frame, named.roles_in(cypher))
    return masked_in_any_world(database, Pseudonyms(database, world).table(frame, {}))


def named_queries() -> pd.DataFrame:
    """The queries that `query` knows by name, and the question that each answers."""
    rows = [(query.name, query.usage, query.question) for query in named.named_queries().values()]
    return pd.DataFrame(rows, columns=["name", "parameters", "question"])


def _named(name: str) -> named.NamedQuery:
    if name not in named.named_queries():
        raise UsageError(f"There is no query named {name!r}. `guildgraph query` lists them.")
    return named.named_queries()[name]


def _warn_unless_current(database: Database, name: str, query: named.NamedQuery) -> None:
    try:
        world = World(database, name)
    except BusyError as error:
        log.warning("%s", error)
    else:
        warn_if_stale(statuses(world, made_by(query.needs or "")))
