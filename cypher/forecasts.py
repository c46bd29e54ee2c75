"""Forecasts as properties of players and guilds, with a Forecast node that says how each did."""

from dataclasses import dataclass

import pandas as pd

from .database import Database, Transaction
from .jobs import Job
from .players import differences


@dataclass(frozen=True)
class Record:
    kind: str
    at: int
    summary: list[str]
    outdated: bool
    """Whether data has been loaded since."""


def read_records(database: Database, world: str) -> dict[str, Record]:
    return {row["kind"]: Record(*row) for row in database.read("forecasts.stored", world=world)}


def replace_forecast(
    job: Job, kind: str, at: int, horizon: int, summary: list[str], wanted: pd.DataFrame
) -> None:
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
        transaction.run(
            "forecasts.record", world=job.world, kind=kind, at=at, horizon=horizon, summary=summary
        )

    job.write(work)
