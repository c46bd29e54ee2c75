"""INTERACTED relationships."""

import numpy as np
import pandas as pd

from ..model.tables import INTERACTIONS
from ..model.time import Period
from .columns import Columns, batches, from_columns
from .database import Database
from .jobs import Job
from .players import PlayerNodes
from .runs import mark_outdated

_KEY = ["time", "source", "target"]


def read_ties(database: Database, world: str, activity: str, period: Period) -> Columns:
    """The columns of `INTERACTIONS`, with players as their serials."""
    (record,) = database.read(
        "interactions.ties", world=world, activity=activity, start=period.start, end=period.end
    )
    return {
        name: np.array(record[name], np.float64 if name == "count" else np.int64)
        for name in INTERACTIONS
    }


def sync_interactions(
    job: Job, players: PlayerNodes, activity: str, period: Period, rows: pd.DataFrame
) -> None:
    """Make the period hold these rows. Kept rows only ever grow, so nothing is deleted."""
    span = {"activity": activity, "start": period.start, "end": period.end}
    stored = from_columns(INTERACTIONS, job.read("interactions.in_period", **span))
    rows = rows.merge(stored.rename(columns={"count": "stored"}), how="left", on=_KEY)
    rows = rows[rows["count"] != rows["stored"]]
    if rows.empty:
        return
    job.run_later("interactions.ensure_activity", activity=activity)
    mark_outdated(job, activity, int(rows["time"].min()))
    whole = [int(count) if count.is_integer() else count for count in rows["count"].tolist()]
    rows = rows.assign(count=pd.Series(whole, rows.index, object))

    counts: dict[str, dict[str, dict[str, float]]] = {}
    for time, source, target, count, _ in rows.dropna().itertuples(index=False):
        counts.setdefault(str(time), {}).setdefault(source, {})[target] = count
    if counts:
        job.run_later("interactions.recount", counts=counts, **span)

    new = rows.loc[rows["stored"].isna(), list(INTERACTIONS)]
    new = new.assign(source=players.of(new["source"]), target=players.of(new["target"]))
    for batch in batches(new):
        job.run_later("interactions.create", activity=activity, **batch)
