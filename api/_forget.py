"""Erasing players."""

import logging
from collections.abc import Iterable

import pandas as pd

from ..cypher import identity
from ..cypher.players import read_nodes
from ..engine.connection import connect
from ..engine.ingest.building import build_pending, ingest_job
from ..engine.reading.world import existing_state
from ..loaders.files.options import Source
from ..loaders.player_list import read_player_list

log = logging.getLogger("guildgraph")


def forget(
    players: str | Iterable[str] = (),
    *,
    world: str = "default",
    file: Source | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Erase these players, and those that `file` lists, and keep them out of later loads.

    This does not ask, and cannot be undone. Returns each `player`, and whether they were `found`.
    """
    database = connect(writes=True)
    existing_state(database, world)
    known = read_nodes(database, world).index
    named = players if isinstance(players, Iterable) and not isinstance(players, str) else [players]
    ids = read_player_list(named, file, encoding, known)
    with ingest_job(database, world) as job:
        identity.add_forgotten(job, ids)
        build_pending(job)
    log.info(
        "This cannot reach backups, your source files, earlier reports and exports, or Neo4j's "
        "transaction logs and freed pages. Other worlds need a `forget` of their own."
    )
    return pd.DataFrame({"player": ids, "found": ids.isin(known)})
