"""Detection runs: their options, their windows, and who stayed in which community when."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..model.tables import STAYS, WINDOWS
from ..model.time import FOREVER, UNDATED
from .columns import Columns, from_columns
from .database import Database, Transaction
from .jobs import Job
from .players import differences, replace_properties


@dataclass(frozen=True)
class RunOptions:
    """All that shapes a run's results besides the data. A run continues only if these are equal."""

    method: str
    seed: int
    version: str
    start: int
    window_seconds: int
    step_seconds: int


@dataclass(frozen=True)
class Run:
    options: RunOptions
    reached: int
    """The end of the last window that is stored."""
    finished: bool
    outdated_from: int | None
    """The earliest moment whose ties have changed since a window that holds it was detected."""
    revision: str


def read_run(database: Database, world: str, activity: str) -> Run | None:
    for options, *rest in database.read("runs.get", world=world, activity=activity):
        return Run(RunOptions(**options), *rest)
    return None


def read_stays(database: Database, world: str, activity: str, after: int = UNDATED) -> pd.DataFrame:
    """The `STAYS` that had not ended by `after`."""
    records = database.read("runs.stays", world=world, activity=activity, after=after)
    return from_columns(STAYS, records).sort_values(["player", "start"], ignore_index=True)


def read_windows(
    database: Database, world: str, activity: str, first_end: int, last_end: int
) -> pd.DataFrame:
    records = database.read(
        "runs.windows", world=world, activity=activity, first_end=first_end, last_end=last_end
    )
    return from_columns(WINDOWS, records)


def mark_outdated(job: Job, activity: str, since: int) -> None:
    """To be queued before the change of ties, so that a crash cannot leave a change unmarked."""
    job.run_later("runs.mark_outdated", activity=activity, since=since)


class RunWriter:
    """Extends one activity's run. Whatever happens, the history is whole up to `Run.reached`."""

    def __init__(self, job: Job, activity: str) -> None:
        self._job = job
        self._run = {"activity": activity, "forever": FOREVER}
        self._label = f"community_{activity}"

    def begin(self, options: RunOptions, reached: int) -> None:
        """Mark the run as unfinished and forget all that came after `reached`."""
        self._job.run("runs.begin", **self._run, options=asdict(options), reached=reached)
        self._rewind(reached)

    def checkpoint(self, end: int) -> bytes:
        return bytes(self._job.read("runs.checkpoint", **self._run, end=end)[0]["checkpoint"])

    def append(
        self, windows: Sequence[Mapping[str, Any]], ends: Mapping[str, int], stays: Columns
    ) -> None:
        """Queue some windows, to be stored in one transaction.

        `ends` says when players' open stays end. `stays` are the columns of the new `STAYS`, with
        `player` holding element ids.
        """
        order = np.lexsort((stays["start"], stays["community"]))
        communities, first = np.unique(stays["community"][order], return_index=True)
        new = {name: column[order].tolist() for name, column in stays.items()} | {
            "community": communities.tolist(),
            "first": [*first.tolist(), len(order)],
        }
        run = {"world": self._job.world, **self._run}

        def work(transaction: Transaction) -> None:
            if ends:
                transaction.run("runs.close_stays", **run, ends=ends)
            transaction.run("runs.add_stays", **run, **new)
            transaction.run("runs.add_windows", **run, windows=windows)

        self._job.wait(backlog=1)
        self._job.write_later(work)

    def finish(self, labels: "pd.Series[int]") -> None:
        """Publish the last window's labels as the players' properties."""
        self._job.wait()
        rows = differences(self._job, labels.to_frame(self._label))

        def work(transaction: Transaction) -> None:
            transaction.run("players.set", world=self._job.world, rows=rows)
            transaction.run("runs.finish", world=self._job.world, **self._run)

        self._job.write(work)

    def erase(self) -> None:
        self._rewind(UNDATED)
        replace_properties(self._job, pd.DataFrame(columns=[self._label]))
        self._job.run("runs.delete", **self._run)

    def _rewind(self, reached: int) -> None:
        for step in (
            "forget_later_lineage",
            "forget_later_stays",
            "reopen_stays",
            "forget_later_windows",
        ):
            self._job.repeat(f"runs.{step}", **self._run, reached=reached)
