"""INTERACTED relationships."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..model.frames import TEXT
from ..model.time import Period
from .columns import BATCH, Columns, batches, pages, read_table
from .database import Database
from .jobs import Job, Step, step
from .players import PlayerNodes
from .runs import mark_outdated

_KEY = {"time": "int64", "source": TEXT, "target": TEXT}
_STORED = {**_KEY, "stored": "float64", "relationship": TEXT}
_ENDS = ("source", "target")
_SIDE_BY_SIDE = 6_000
"""New rows from which two transactions at once are worth their number."""


def read_ties(
    database: Database, world: str, activity: str, period: Period, numbers: Mapping[str, int]
) -> Columns:
    """The columns of `INTERACTIONS` in order of time, with players' `numbers` by element id."""
    seek: dict[str, Any] = {"world": world, "activity": activity, "end": period.end}
    parts = [
        {
            "time": np.array(page["time"], np.int64),
            "count": np.array(page["count"], np.float64),
            **{end: np.fromiter(map(numbers.__getitem__, page[end]), np.int32) for end in _ENDS},
        }
        for page in pages(database, "interactions.ties", by="time", first=period.start, **seek)
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def sync_interactions(
    job: Job, players: PlayerNodes, activity: str, period: Period, rows: pd.DataFrame
) -> None:
    """Make the period hold exactly these rows, writing only differences."""
    seek = {"world": job.world, "activity": activity, "end": period.end}
    stored = read_table(
        job.database, "interactions.in_period", _STORED, by="time", first=period.start, **seek
    )
    if stored.empty:
        rows = rows.assign(stored=np.nan, relationship=None)
    else:
        rows = rows.merge(stored, how="outer", on=list(_KEY))
        rows = rows[rows["count"] != rows["stored"]]
    if rows.empty:
        return
    job.run_later("interactions.ensure_activity", activity=activity)
    mark_outdated(job, activity, int(rows["time"].min()))
    gone = rows["count"].isna()
    for batch in batches(rows.loc[gone, ["relationship"]]):
        job.run_later("interactions.delete", **batch)

    rows = rows[~gone]
    rows = rows.assign(count=_whole_where_possible(rows["count"]))
    for batch in batches(rows.loc[rows["stored"].notna(), ["relationship", "count"]]):
        job.run_later("interactions.recount", **batch)

    new = rows.loc[rows["stored"].isna(), [*_KEY, "count"]]
    codes, ids = pd.factorize(pd.concat([new["source"], new["target"]]))
    nodes, (source, target) = np.array(players.of(ids.to_series()), object), np.split(codes, 2)
    new = new[["time", "count"]].assign(source=source, target=target)

    def creating(lane: NDArray[np.intp]) -> Iterator[Step]:
        for first in range(0, len(lane), BATCH):
            rows = new.take(lane[first : first + BATCH])
            places, own = pd.factorize(np.append(rows["source"], rows["target"]))
            (columns,) = batches(
                rows.assign(source=places[: len(rows)], target=places[len(rows) :])
            )
            yield step(
                "interactions.create", activity=activity, players=nodes[own].tolist(), **columns
            )

    for main, side in _without_shared_players(source, target):
        job.write_side_by_side_later([*creating(main)], [*creating(side)])


def _whole_where_possible(counts: "pd.Series[float]") -> "pd.Series[Any]":
    if (counts % 1 == 0).all():
        return counts.astype("int64")
    return pd.Series(
        [int(x) if x.is_integer() else x for x in counts.tolist()], counts.index, object
    )


def _without_shared_players(
    source: NDArray[np.intp], target: NDArray[np.intp]
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Rounds of two lists of rows that have no player in common, and so lock different nodes.

    Players fall into four groups, which can be paired off in three ways. A player's rows lie
    together, which saves the server a tenth of its work.
    """
    order = np.argsort(source, kind="stable")
    if len(order) < _SIDE_BY_SIDE:
        yield order, order[:0]
        return
    group = source[order] % 4
    pairing = group ^ (target[order] % 4)
    # Rows within a group fit any round.
    pairing = np.where(pairing == 0, 1 + order % 3, pairing)
    for way in (1, 2, 3):
        with_group_0 = (group == 0) | (group == way)
        yield order[(pairing == way) & with_group_0], order[(pairing == way) & ~with_group_0]
