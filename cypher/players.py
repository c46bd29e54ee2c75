"""Player nodes and their properties."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .columns import BATCH, batches
from .database import Database, Transaction
from .jobs import Job

Properties = Mapping[str, Mapping[str, Any]]
"""For each player's id, the values to set. None removes a property."""


class PlayerNodes:
    """Players' element ids: the fastest way to find them, but valid only while the job lasts."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._nodes: dict[str, str] = {}

    def ensure(self, ids: Iterable[str]) -> None:
        """Create those that do not exist yet."""
        new = sorted(set(ids) - self._nodes.keys())
        for batch in batches(pd.DataFrame({"id": new})):
            nodes = self._job.run_aside("players.ensure", **batch)[0]["node"]
            self._nodes.update(zip(map(str, batch["id"]), nodes, strict=True))

    def of(self, ids: "pd.Series[str]") -> list[str]:
        players = ids.tolist()
        self.ensure(players)
        return [self._nodes[player] for player in players]


def read_nodes(database: Database, world: str) -> pd.DataFrame:
    """Every player's element id (`node`) and Neo4j's `serial`, indexed by their ids in order."""
    (record,) = database.read("players.all", world=world)
    columns = {"node": np.array(record["node"], object), "serial": np.array(record["serial"], int)}
    return pd.DataFrame(columns, pd.Index(record["player"], dtype="str")).sort_index()


def read_properties(database: Database, world: str, keys: Sequence[str]) -> dict[str, list[Any]]:
    (record,) = database.read("players.properties", world=world, keys=list(keys))
    return {player: values for player, *values in record["rows"]}


def set_properties(job: Job, properties: Properties) -> None:
    rows = [[player, values] for player, values in properties.items()]
    for first in range(0, len(rows), BATCH):
        job.run("players.set", rows=rows[first : first + BATCH])


def differences(job: Job, wanted: pd.DataFrame) -> list[list[Any]]:
    """Rows for `players.set` that make the world's players show exactly this table.

    The table is indexed by player and has a column a property. Players that it lacks, and values
    that are missing, lose the property.
    """
    keys = [str(key) for key in wanted.columns]
    values = wanted.astype(object).where(wanted.notna(), None).to_numpy().tolist()
    new = dict(zip(wanted.index, values, strict=True))
    absent = [None] * len(keys)
    return [
        [player, dict(zip(keys, new.get(player, absent), strict=True))]
        for player, old in read_properties(job.database, job.world, keys).items()
        if new.get(player, absent) != old
    ]


def replace_properties(job: Job, wanted: pd.DataFrame) -> None:
    """Apply `differences` in one transaction, so that two results are never mixed."""
    rows = differences(job, wanted)

    def work(transaction: Transaction) -> None:
        transaction.run("players.set", world=job.world, rows=rows)

    job.write(work)
