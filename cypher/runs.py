"""Detection runs: their options, their windows, and who stayed in which community when."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..model.tables import STAYS, WINDOWS
from ..model.time import FOREVER, UNDATED
from .annotated_communities import AnnotatedCommunities
from .columns import BATCH, Columns, read_table
from .database import Database
from .jobs import Job, Step, step
from .properties import differences

_OPEN_STAYS = {"player": "object", "community": "int64", "end": "int64", "stay": "object"}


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
    asked: dict[str, Any]
    """The options as the user gave them, which later detections keep."""


def read_runs(database: Database, world: str) -> dict[str, Run]:
    """By activity."""
    return {
        activity: Run(
            RunOptions(**options), reached, finished, outdated, revision, json.loads(asked)
        )
        for activity, options, reached, finished, outdated, revision, asked in database.read(
            "runs.all", world=world
        )
    }


def read_run(database: Database, world: str, activity: str) -> Run | None:
    return read_runs(database, world).get(activity)


def read_stays(database: Database, world: str, activity: str) -> pd.DataFrame:
    seek = {"world": world, "activity": activity}
    stays = read_table(database, "runs.stays", STAYS, by="end", first=UNDATED + 1, **seek)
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
        self._open: dict[str, str] = {}
        """Each player's open stay, both as element ids, so that ending one needs no search."""

    def begin(self, options: RunOptions, asked: Mapping[str, Any], reached: int) -> None:
        """Mark the run as unfinished and forget all that came after `reached`."""
        stored = asdict(options) | {"asked": json.dumps(asked, sort_keys=True)}
        self._job.run("runs.begin", **self._run, options=stored, reached=reached)
        self._rewind(reached)
        self._open = {}

    def resume(self) -> "pd.Series[int]":
        """Take up the open stays. Returns their communities, by their players' element ids."""
        job, seek = self._job, {"world": self._job.world, **self._run}
        stays = read_table(
            job.database, "runs.open_stays", _OPEN_STAYS, by="end", first=FOREVER, **seek
        )
        self._open = dict(zip(stays["player"], stays["stay"], strict=True))
        return stays.set_index("player")["community"]

    def latest(self, end: int) -> tuple[int, bytes]:
        """How many windows are stored up to this end, and the checkpoint of the last of them."""
        ((count, checkpoint),) = self._job.read("runs.latest", **self._run, end=end)
        return count, bytes(checkpoint)

    def append(
        self, windows: Sequence[Mapping[str, Any]], ends: Mapping[str, int], stays: Columns
    ) -> None:
        """Queue some windows. They count once the last of their transactions moves `reached`.

        `ends` says when players' open stays end, and `stays` are the columns of the new `STAYS`.
        Both name players by element id.
        """
        self._job.wait(backlog=1)
        self._annotated.hand_over(stays)
        self._job.later(lambda: self._write(windows, ends, stays))

    def _write(
        self, windows: Sequence[Mapping[str, Any]], ends: Mapping[str, int], stays: Columns
    ) -> None:
        adding = [*_adding(stays), step("runs.add_windows", windows=windows)]
        steps = [(name, self._run | given) for name, given in [*self._closing(ends), *adding]]
        # A small change takes one transaction.
        for together in [*([each] for each in steps[:-3]), steps[-3:]]:
            for opened in self._job.write(*together):
                self._open.update(zip(opened["player"], opened["stay"], strict=True))

    def _closing(self, ends: Mapping[str, int]) -> Iterator[Step]:
        players = [player for player in ends if player in self._open]
        for first in range(0, len(players), BATCH):
            some = players[first : first + BATCH]
            stays = [self._open.pop(player) for player in some]
            yield "runs.close_stays", {"stay": stays, "end": [ends[player] for player in some]}

    def finish(self, labels: "pd.Series[int]", reached: int) -> None:
        """Publish the last window's labels as the players' properties."""
        self._job.wait()
        self._annotated.delete_the_rest()
        finishing = step("runs.finish", **self._run, reached=reached)
        differences(self._job, labels.to_frame(self._label)).write(self._job, finishing)

    def erase(self) -> None:
        self._rewind(UNDATED)
        self._annotated.delete_the_rest()
        differences(self._job, pd.DataFrame(columns=[self._label])).write(self._job)
        self._job.run("runs.delete", **self._run)

    def _rewind(self, reached: int) -> None:
        self._annotated.set_aside(born_after=reached)
        for name in (
            "forget_later_lineage",
            "forget_later_stays",
            "reopen_stays",
            "forget_later_windows",
        ):
            self._job.repeat(f"runs.{name}", **self._run, reached=reached)


def _adding(stays: Columns) -> Iterator[Step]:
    order = np.lexsort((stays["start"], stays["community"]))
    for rows in np.split(order, range(BATCH, len(order), BATCH)):
        communities, first = np.unique(stays["community"][rows], return_index=True)
        new = {name: column[rows].tolist() for name, column in stays.items()}
        new |= {"community": communities.tolist(), "first": [*first.tolist(), len(rows)]}
        yield "runs.add_stays", new
