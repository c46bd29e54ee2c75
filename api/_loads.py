"""Listing and dropping a world's loads."""

import pandas as pd

from ..cypher import loads as stored
from ..engine.connection import connect
from ..engine.ingest.building import build_pending, ingest_job
from ..engine.reading.world import existing_state
from ..loaders.groups.zones import wow_zones
from ..model.errors import NoDataError
from ..model.tables import with_datetimes
from ..model.time import FOREVER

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

    Rows that it replaced come back. Predictions and forecasts made since the load are erased, and
    the next `detect` redoes the windows that change.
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
