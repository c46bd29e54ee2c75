"""Listing and dropping a world's loads, and erasing players."""

import logging
from collections.abc import Iterable

import pandas as pd

from ..cypher import identity
from ..cypher import loads as stored
from ..cypher.players import read_nodes
from ..engine.connection import connect
from ..engine.ingest.building import build_pending, ingest_job
from ..engine.reading.world import existing_state
from ..loaders.files.options import Source
from ..loaders.groups.zones import wow_zones
from ..loaders.player_list import read_player_list
from ..model.errors import NoDataError
from ..model.tables import with_datetimes
from ..model.time import FOREVER

log = logging.getLogger("guildgraph")

_COLUMNS = ["load", "kind", "activity", "files", "rows", "start", "end", "loaded_at"]


def loads(*, world: str = "default") -> pd.DataFrame:
    """Every load of a world, from the earliest. `rows` counts the good rows that it brought."""
    database = connect()
    existing_state(database, world)
    rows = [
        (
            load.id,
            load.kind,
            ", ".join(load.activities) or None,
            load.files,
            load.rows,
            *(moment or FOREVER for moment in (load.start, load.end, load.loaded_at)),
        )
        for load in stored.read_loads(database, world)
    ]
    return with_datetimes(pd.DataFrame(rows, columns=_COLUMNS), "start", "end", "loaded_at")


def drop_load(load: int, *, world: str = "default") -> None:
    """Make the world as it would be had this load never happened. This does not ask.

    Rows that it replaced come back. Results that were stored since the load are erased or stale,
    until the next `update`.
    """
    database = connect(writes=True)
    before = existing_state(database, world)
    with ingest_job(database, world) as job:
        found = stored.read_loads(database, world, [int(load)])
        if found:
            stored.drop(job, found[0], wow_zones())
        build_pending(job)
    # A drop that was cut short has already taken the load off the list.
    if not found and not (before.state == "loading" and 0 < int(load) <= before.last_load):
        raise NoDataError(
            f"World {world!r} has no load {load}. `guildgraph loads list` shows them."
        )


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
