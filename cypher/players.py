"""Player nodes."""

from collections.abc import Iterable

import pandas as pd

from ..model.frames import TEXT
from .columns import batches, read_table
from .database import Database
from .jobs import Job

_DELETED_AT_ONCE = 200
"""Each takes its history of communities with it."""


class PlayerNodes:
    """Players' element ids: the fastest way to find them, but valid only while the job lasts."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._nodes: dict[str, str] = {}

    def ensure(self, ids: Iterable[str]) -> None:
        """Create those that do not exist yet."""
        for batch in _id_batches(set(ids) - self._nodes.keys()):
            nodes = self._job.run_aside("players.ensure", **batch)[0]["node"]
            self._nodes.update(zip(map(str, batch["id"]), nodes, strict=True))

    def of(self, ids: "pd.Series[str]") -> list[str]:
        players = ids.tolist()
        self.ensure(players)
        return [self._nodes[player] for player in players]


def read_nodes(database: Database, world: str) -> pd.DataFrame:
    """Every player's element id (`node`), indexed by their ids in order."""
    shape = {"player": TEXT, "node": "object"}
    rows = read_table(database, "players.all", shape, by="player", first="", world=world)
    return rows.set_index("player").rename_axis(None).sort_index()


def without_ties(job: Job, ids: Iterable[str]) -> set[str]:
    """Those of these players who have no session, interaction, membership or time online."""
    found = (job.read("players.without_ties", **batch) for batch in _id_batches(ids))
    return {player for records in found for player in records[0]["id"]}


def delete_players(job: Job, ids: Iterable[str]) -> None:
    players = sorted(ids)
    for first in range(0, len(players), _DELETED_AT_ONCE):
        job.run("players.delete", id=players[first : first + _DELETED_AT_ONCE])


def _id_batches(ids: Iterable[str]) -> Iterable[dict[str, list[object]]]:
    return batches(pd.DataFrame({"id": sorted(ids)}))
