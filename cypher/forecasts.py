"""Forecasts as properties of players and guilds, with a Forecast node that says how each did."""

from dataclasses import dataclass

import pandas as pd

from .database import Database, Transaction
from .jobs import Job
from .players import differences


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
    """Store a forecast in one transaction.

    `wanted` has a column a property, and an index named `player` or `guild`. Nodes that it lacks,
    and values that are missing, lose the property.
    """
    parameters: dict[str, object]
    if wanted.index.name == "player":
        name, parameters = "players.set", {"rows": differences(job, wanted)}
    else:
        values = wanted.astype(object).where(wanted.notna(), None).to_dict("index")
        absent = dict.fromkeys(wanted.columns)
        name, parameters = "forecasts.set_guilds", {"properties": values, "absent": absent}

    def work(transaction: Transaction) -> None:
        transaction.run(name, world=job.world, **parameters)
        transaction.run("forecasts.record", world=job.world, **vars(record))

    job.write(work)
