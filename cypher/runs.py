"""Detection runs: their options, their windows, and who stayed in which community when."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..model.tables import STAYS, WINDOWS
from ..model.time import FOREVER, UNDATED
from .annotated_communities import AnnotatedCommunities
from .columns import BATCH, Columns, read_table
from .database import Database, Transaction
from .jobs import Job
from .properties import differences


@dataclass(frozen=True)
class RunOptions:
    """All that shapes a run's results besides the data. A run continues only if these are equal."""

    method: str
    seed: int
    resolution: float | None
    max_size: int | None
    version: str
    start: int
    window_seconds: int
    step_seconds: int


@dataclass(frozen=True)
class Run:
    options: RunOptions
    reached: int
    """The end of the last window that is done."""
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
    seek = {"world": world, "activity": activity}
    stays = read_table(database, "runs.stays", STAYS, by="end", first=after + 1, **seek)
    return stays.sort_values(["player", "start"], ignore_index=True)


def read_windows(
    database: Database, world: str, activity: str, first_end: int, last_end: int
) -> pd.DataFrame:
    seek = {"world": world, "activity": activity, "last_end": last_end}
    return read_table(database, "runs.windows", WINDOWS, by="end", first=first_end, **seek)


def mark_outdated(job: Job, activity: str, since: int) -> None:
    """To be queued before the change of ties, so that a crash cannot leave a change unmarked."""
    job.run_later("runs.mark_outdated", activity=activity, since=since)


class RunWriter:
    """Extends one activity's run. Whatever happens, the history is whole up to `Run.reached`."""

    def __init__(self, job: Job, activity: str) -> None:
        self._job = job
        self._run = {"activity": activity, "forever": FOREVER}
        self._label = f"community_{activity}"
        self._annotated = AnnotatedCommunities(job, activity)

    def begin(self, options: RunOptions, reached: int) -> None:
        """Mark the run as unfinished and forget all that came after `reached`."""
        self._job.run("runs.begin", **self._run, options=asdict(options), reached=reached)
        self._rewind(reached)

    def latest(self, end: int) -> tuple[int, bytes]:
        """How many windows are stored up to this end, and the checkpoint of the last of them."""
        ((count, checkpoint),) = self._job.read("runs.latest", **self._run, end=end)
        return count, bytes(checkpoint)

    def append(
        self, windows: Sequence[Mapping[str, Any]], ends: Mapping[str, int], stays: Columns
    ) -> None:
        """Queue some windows. They count once the last of their transactions moves `reached`.

        `ends` says when players' open stays end. `stays` are the columns of the new `STAYS`, with
        `player` holding element ids.
        """
        order = np.lexsort((stays["start"], stays["community"]))
        ending = list(ends.items())
        steps: list[tuple[str, dict[str, Any]]] = [
            ("runs.close_stays", {"ends": dict(ending[first : first + BATCH])})
            for first in range(0, len(ending), BATCH)
        ]
        for rows in np.split(order, range(BATCH, len(order), BATCH)):
            communities, first = np.unique(stays["community"][rows], return_index=True)
            new = {name: column[rows].tolist() for name, column in stays.items()}
            new |= {"community": communities.tolist(), "first": [*first.tolist(), len(rows)]}
            steps.append(("runs.add_stays", new))
        steps.append(("runs.add_windows", {"windows": windows}))

        def work(transaction: Transaction) -> None:
            for name, parameters in steps[-3:]:
                transaction.run(name, world=self._job.world, **self._run, **parameters)

        self._job.wait(backlog=1)
        self._annotated.hand_over(stays)
        for name, parameters in steps[:-3]:
            self._job.run_later(name, **self._run, **parameters)
        self._job.write_later(work)

    def finish(self, labels: "pd.Series[int]", reached: int) -> None:
        """Publish the last window's labels as the players' properties."""
        self._job.wait()
        self._annotated.delete_the_rest()
        run = {"world": self._job.world, "reached": reached, **self._run}
        differences(self._job, labels.to_frame(self._label)).write(
            self._job, lambda last: last.run("runs.finish", **run)
        )

    def erase(self) -> None:
        self._rewind(UNDATED)
        self._annotated.delete_the_rest()
        differences(self._job, pd.DataFrame(columns=[self._label])).write(self._job)
        self._job.run("runs.delete", **self._run)

    def _rewind(self, reached: int) -> None:
        self._annotated.set_aside(born_after=reached)
        for step in (
            "forget_later_lineage",
            "forget_later_stays",
            "reopen_stays",
            "forget_later_windows",
        ):
            self._job.repeat(f"runs.{step}", **self._run, reached=reached)
