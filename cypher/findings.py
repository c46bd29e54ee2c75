"""Stored relations, moves and leaders. Each replaces the last of its kind.

They refer to players and guilds only by relationships, so nothing outlives the node that it names.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from ..model.time import FOREVER, Period
from .columns import batches
from .jobs import Job
from .results import GRAPH, erase_graph


def replace_relations(job: Job, relations: pd.DataFrame, period: Period) -> None:
    with _replacing(job, "relations", period):
        _add(job, "relations.add", relations, forever=FOREVER)


def replace_moves(job: Job, moves: pd.DataFrame, period: Period) -> None:
    numbered = moves.assign(id=range(1, len(moves) + 1))
    movers = [
        (move, guild, player, player in first)
        for move, guild, members, first in zip(
            numbered["id"], moves["guild"], moves["members"], moves["first_movers"], strict=True
        )
        for player in members
    ]
    with _replacing(job, "moves", period):
        _add(job, "moves.add", numbered.drop(columns=["members", "first_movers"]))
        _add(
            job,
            "moves.add_movers",
            pd.DataFrame(movers, columns=["id", "guild", "player", "first"]),
        )


def replace_leaders(job: Job, leaders: pd.DataFrame, period: Period) -> None:
    with _replacing(job, "leaders", period):
        _add(job, "leaders.add", leaders.drop(columns="followers"))
        _add(
            job,
            "leaders.add_followers",
            leaders[["player", "followers"]].explode("followers").dropna(),
        )


@contextmanager
def _replacing(job: Job, kind: str, period: Period) -> Iterator[None]:
    """The result counts as unfinished from before the old one is erased until the new is whole."""
    record = {"kind": kind, "of": GRAPH, "properties": []}
    job.run("results.record", **record, finished=False)
    erase_graph(job, kind)
    yield
    job.run("results.set_period", kind=kind, start=period.start, end=period.end)
    job.run("results.record", **record, finished=True)


def _add(job: Job, statement: str, rows: pd.DataFrame, **parameters: int) -> None:
    for batch in batches(rows.astype(object).where(rows.notna(), None)):
        job.run(statement, **batch, **parameters)
