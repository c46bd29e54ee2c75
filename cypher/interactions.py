"""INTERACTED relationships."""

from typing import Any

import numpy as np
import pandas as pd

from ..model.frames import TEXT
from ..model.time import Period
from .columns import Columns, batches, pages, read_table
from .database import Database
from .jobs import Job
from .players import PlayerNodes
from .runs import mark_outdated

_KEY = {"time": "int64", "source": TEXT, "target": TEXT}
_STORED = {**_KEY, "stored": "float64", "relationship": TEXT}
_TIES = {"time": np.int64, "source": np.int64, "target": np.int64, "count": np.float64}


def read_ties(database: Database, world: str, activity: str, period: Period) -> Columns:
    """The columns of `INTERACTIONS`, with players as their serials."""
    seek: dict[str, Any] = {"world": world, "activity": activity, "end": period.end}
    parts = [
        {name: np.array(page[name], kind) for name, kind in _TIES.items()}
        for page in pages(database, "interactions.ties", by="time", first=period.start, **seek)
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in _TIES}


def sync_interactions(
    job: Job, players: PlayerNodes, activity: str, period: Period, rows: pd.DataFrame
) -> None:
    """Make the period hold exactly these rows, writing only differences."""
    seek = {"world": job.world, "activity": activity, "end": period.end}
    stored = read_table(
        job.database, "interactions.in_period", _STORED, by="time", first=period.start, **seek
    )
    rows = rows.merge(stored, how="outer" if len(stored) else "left", on=list(_KEY))
    rows = rows[rows["count"] != rows["stored"]]
    if rows.empty:
        return
    job.run_later("interactions.ensure_activity", activity=activity)
    mark_outdated(job, activity, int(rows["time"].min()))
    gone = rows["count"].isna()
    for batch in batches(rows.loc[gone, ["relationship"]]):
        job.run_later("interactions.delete", **batch)

    rows = rows[~gone]
    whole = [int(count) if count.is_integer() else count for count in rows["count"].tolist()]
    rows = rows.assign(count=pd.Series(whole, rows.index, object))
    for batch in batches(rows.loc[rows["stored"].notna(), ["relationship", "count"]]):
        job.run_later("interactions.recount", **batch)
    new = rows.loc[rows["stored"].isna(), [*_KEY, "count"]]
    new = new.assign(source=players.of(new["source"]), target=players.of(new["target"]))
    for batch in batches(new):
        job.run_later("interactions.create", activity=activity, **batch)
