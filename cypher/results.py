"""Predictions and forecasts as properties, stored so that two results are never mixed."""

from collections.abc import Callable

import pandas as pd

from .database import Database, Transaction
from .jobs import Job
from .properties import differences

GRAPH = "graph"
"""In place of `player` or `guild`, for a result that is nodes and relationships of its own."""


def replace_results(
    job: Job,
    kind: str,
    wanted: pd.DataFrame,
    of: str = "player",
    then: Callable[[Transaction], object] | None = None,
) -> None:
    """Store this table in place of the last of its kind. `then` shares the last transaction.

    Where one transaction cannot hold the change, the old result is erased first, and the new one
    counts as unfinished until it is whole.
    """
    record = {"kind": kind, "of": of, "properties": list(wanted.columns)}
    changes = differences(job, wanted, of)
    if len(changes.batches()) > 1:
        job.run("results.record", **record, finished=False)
        _erase(job, of, list(wanted.columns))
        changes = differences(job, wanted, of)

    def finish(transaction: Transaction) -> None:
        transaction.run("results.record", world=job.world, **record, finished=True)
        if then:
            then(transaction)

    changes.write(job, finish)


def unfinished_results(database: Database, world: str) -> list[str]:
    return [record["kind"] for record in database.read("results.unfinished", world=world)]


def finished_results(database: Database, world: str) -> dict[str, bool]:
    """The kinds that are stored whole, and for each whether the data has changed since."""
    return dict(map(tuple, database.read("results.finished", world=world)))


def results_version(database: Database, world: str) -> frozenset[str]:
    """It changes whenever a result or a detection is stored."""
    return frozenset(version for (version,) in database.read("results.versions", world=world))


def discard_results(job: Job) -> None:
    """Have the next `erase_unfinished_results` erase them all."""
    job.run("results.discard_all")


def erase_unfinished_results(job: Job) -> list[str]:
    """Erase those that were cut short or discarded, and return their kinds."""
    records = job.read("results.unfinished")
    for kind, of, properties in records:
        if of == GRAPH:
            erase_graph(job, kind)
        else:
            _erase(job, of, properties)
        job.run("results.delete", kind=kind)
    return [record["kind"] for record in records]


def erase_graph(job: Job, kind: str) -> None:
    job.repeat(f"{kind}.erase")


def _erase(job: Job, of: str, properties: list[str]) -> None:
    differences(job, pd.DataFrame(columns=properties), of).write(job)
