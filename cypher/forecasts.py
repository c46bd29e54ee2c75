"""Forecasts as properties of players and guilds, with a Forecast node that says how each did."""

from dataclasses import dataclass

import pandas as pd

from .database import Transaction
from .results import ResultWriter


@dataclass(frozen=True)
class Record:
    """What a Forecast node says."""

    kind: str
    at: int
    horizon: int
    summary: list[str]
    modelled: bool
    """Whether its first question was answered by a model, and not by a baseline."""


def replace_forecast(writer: ResultWriter, record: Record, wanted: pd.DataFrame) -> None:
    def describe(transaction: Transaction) -> None:
        transaction.run("forecasts.record", world=writer.job.world, **vars(record))

    writer.set_properties(wanted, then=describe)
