"""Forecasts as properties of players and guilds, with a Forecast node that says how each did."""

from dataclasses import dataclass

import pandas as pd

from .database import Database, Transaction
from .jobs import Job
from .results import replace_results


@dataclass(frozen=True)
class Record:
    """What a Forecast node says."""

    kind: str
    at: int
    horizon: int
    summary: list[str]
    modelled: bool
    """Whether its first question was answered by a model, and not by a baseline."""


def read_records(database: Database, world: str) -> list[tuple[Record, bool]]:
    """The stored forecasts, and for each whether data has been loaded since."""
    rows = database.read("forecasts.stored", world=world)
    return [(Record(*fields), outdated) for *fields, outdated in rows]


def read_rows(database: Database, world: str, kind: str) -> pd.DataFrame:
    """A stored forecast's players or guilds."""
    return pd.DataFrame([row.data() for row in database.read(f"forecasts.{kind}", world=world)])


def replace_forecast(job: Job, record: Record, wanted: pd.DataFrame) -> None:
    """`wanted` has a column a property, and an index named `player` or `guild`."""

    def describe(transaction: Transaction) -> None:
        transaction.run("forecasts.record", world=job.world, **vars(record))

    replace_results(job, record.kind, wanted, str(wanted.index.name), then=describe)
