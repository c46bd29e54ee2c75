"""Experiments' assignments. They are the user's data, so only `forget` changes one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..model.frames import TEXT
from ..model.identity import Forgotten
from ..model.tables import Shape
from ..model.time import Period
from .columns import batches, read_table
from .database import Database
from .jobs import Job

_ARMS: Shape = {"player": TEXT, "cluster": "int64", "arm": TEXT}


@dataclass(frozen=True)
class Experiment:
    name: str
    period: Period
    """That of the play which gave its clusters. It runs from the end."""
    options: Mapping[str, Any]
    smallest_effects: Mapping[str, float]
    arms: pd.DataFrame
    """`player`, `cluster` and `arm`."""


def read_names(database: Database, world: str) -> list[str]:
    return [name for (name,) in database.read("experiments.names", world=world)]


def read_experiment(database: Database, world: str, name: str) -> Experiment | None:
    for start, end, options, metrics, sizes in database.read(
        "experiments.get", world=world, name=name
    ):
        arms = _read_arms(database, world, name)
        smallest = dict(zip(metrics, sizes, strict=True))
        return Experiment(name, Period(start, end), json.loads(options), smallest, arms)
    return None


def add_experiment(job: Job, experiment: Experiment) -> None:
    """Its own node comes last, so one that was cut short does not exist."""
    job.repeat("experiments.delete_unfinished", name=experiment.name)
    for batch in batches(experiment.arms):
        job.run("experiments.add_arms", name=experiment.name, **batch)
    job.run(
        "experiments.add",
        name=experiment.name,
        start=experiment.period.start,
        end=experiment.period.end,
        options=json.dumps(experiment.options),
        metrics=list(experiment.smallest_effects),
        smallest_effects=list(experiment.smallest_effects.values()),
    )


def erase_players(job: Job, forgotten: Forgotten) -> None:
    """Also from unfinished assignments, and those whose `Player` went with a dropped load."""
    for (name,) in job.read("experiments.names_assigned"):
        arms = _read_arms(job.database, job.world, name)
        for batch in batches(arms.loc[forgotten.among(arms["player"]), ["player"]]):
            job.run("experiments.erase", name=name, **batch)


def _read_arms(database: Database, world: str, name: str) -> pd.DataFrame:
    rows = read_table(
        database, "experiments.arms", _ARMS, by="player", first="", world=world, name=name
    )
    return rows.sort_values(["cluster", "player"], ignore_index=True)
