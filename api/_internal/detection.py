"""One activity's detection: pulling its ties, tracking its communities and storing them."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ...analytics.communities.sliding import SlidingWindow
from ...analytics.communities.tracking import Step, Tracker
from ...analytics.network.communities import DetectionOptions
from ...cypher import runs
from ...cypher.columns import Columns
from ...cypher.database import connect
from ...cypher.jobs import Job, activity_job
from ...cypher.settings import Settings
from ...cypher.worlds import Activity
from ...model import RESULTS_VERSION, progress
from ...model.errors import NoDataError
from ...model.ties import NONE, Ties
from ...model.time import FOREVER, UNDATED, WEEK, Period
from ...model.windows import Windows
from .parallel import stop_if_interrupted
from .world import World, unit_of

log = logging.getLogger("guildgraph")

_COLLAPSE_SHARE = 0.5
_COLLAPSE_PLAYERS = 50
_BATCH_WINDOWS = 200
_PULLS_AHEAD = 2


@dataclass(frozen=True)
class Request:
    """One activity's detection, in a form that can be sent to another machine."""

    settings: Settings
    world: str
    activity: str
    options: DetectionOptions
    period: Period
    length: int | None
    step: int

    def windows(self, activity: Activity) -> Windows:
        if activity.undated:
            return Windows.whole(Period(), activity.extent)
        if self.length is None:
            return Windows.whole(self.period, activity.extent)
        return Windows.sliding(self.period, activity.extent, self.length, self.step)


def with_data(requests: Sequence[tuple[World, Request]], *, named: bool) -> list[Request]:
    """Those whose windows hold data. An empty one is an error only if `named`, or if all are."""
    chosen, empty = [], []
    for world, request in requests:
        activity = world.activities[request.activity]
        if world.has_rows(activity, request.period) and world.has_rows(
            activity, request.windows(activity).covered
        ):
            chosen.append(request)
        else:
            empty.append(
                f"The windows from {request.period} are empty for {activity.name!r} in world "
                f"{world.name!r}, whose data runs from {activity.extent}."
            )
    if empty and (named or not chosen):
        raise NoDataError(empty[0])
    for message in empty:
        log.warning(message)
    return chosen


def warn_of_trouble(row: dict[str, Any]) -> None:
    what = f"{row['activity']!r} in world {row['world']!r}"
    if row["collapsed"]:
        log.warning(
            "Communities of %s collapsed in %d window(s): one holds over half of the players. "
            "Try %s.",
            what,
            row["collapsed"],
            "a shorter --window" if row["method"] == "propagation" else "--method propagation",
        )
    if row["capped"]:
        log.warning("Labels of %s hit the cap on work in %d window(s).", what, row["capped"])


def detect_activity(request: Request) -> dict[str, Any]:
    database = connect(request.settings)
    with activity_job(database, request.world, request.activity) as job:
        world = World(database, request.world)
        (activity,) = world.choose(request.activity)
        windows = request.windows(activity)
        options = runs.RunOptions(
            **asdict(request.options),
            version=RESULTS_VERSION,
            start=windows.start,
            window_seconds=windows.length,
            step_seconds=windows.step,
        )
        run = world.run(activity)
        done = 0
        if run and run.options == options:
            valid_to = run.reached if run.outdated_from is None else run.outdated_from
            done = windows.ended_by(min(valid_to, run.reached))
        if not (
            run and run.finished and done == windows.count and run.reached == windows.covered.end
        ):
            _Detection(world, job, activity, windows, request.options).continue_after(done, options)

        # Warnings concern the new windows, or else the last, so a quiet night reads little.
        first_new = windows[min(done, windows.count - 1)]
        found = runs.read_windows(database, world.name, activity.name, first_new.end, FOREVER)
    last = found.iloc[-1]
    collapsed = (found["largest_share"] > _COLLAPSE_SHARE) & (found["players"] >= _COLLAPSE_PLAYERS)
    return {
        "world": world.name,
        "activity": activity.name,
        "method": options.method,
        "windows": windows.count,
        "window_start": last["start"],
        "window_end": last["end"],
        **{name: last[name] for name in ("players", "communities", "modularity", "largest_share")},
        "collapsed": int(collapsed.sum()),
        "capped": int((~found["converged"]).sum()),
    }


class _Detection:
    """Pulls, detects and writes batches of windows, with the three overlapping in time."""

    def __init__(
        self,
        world: World,
        job: Job,
        activity: Activity,
        windows: Windows,
        options: DetectionOptions,
    ) -> None:
        self._world = world
        self._activity = activity
        self._windows = windows
        self._options = options
        self._writer = runs.RunWriter(job, activity.name)
        self._sliding = SlidingWindow()
        self._tracker = self._new_tracker()

    def _new_tracker(self) -> Tracker:
        return self._options.tracker(self._world.players.tolist(), unit_of(self._activity))

    def continue_after(self, done: int, run: runs.RunOptions) -> None:
        last = self._windows[done - 1] if done else None
        self._writer.begin(run, reached=last.end if last else UNDATED)
        if last and not self._restore(last):
            log.warning(
                "The graph of %r was edited, so detection starts over.", self._activity.name
            )
            done, self._sliding, self._tracker = 0, SlidingWindow(), self._new_tracker()
            self._writer.begin(run, reached=UNDATED)
        title = f"Detecting {self._activity.name} in {self._world.name}"
        with progress.task(title, self._windows.count - done) as advance:
            for batch in self._pulled_batches(done):
                self._detect(batch)
                advance(len(batch))
        communities = pd.Series(self._tracker.communities, self._world.players)
        self._writer.finish(communities[communities != NONE])

    def _restore(self, window: Period) -> bool:
        """Take up the run after this window, unless its labels no longer fit its ties."""
        world = self._world
        stays = runs.read_stays(world.database, world.name, self._activity.name, after=window.end)
        communities = np.full(len(world.players), NONE)
        communities[world.numbers(stays["player"])] = stays["community"]
        self._sliding.extend(*world.dated_ties(self._activity, window))
        ties = self._sliding.move_to(window)
        try:
            self._tracker.restore(ties, communities, self._writer.checkpoint(window.end))
        except ValueError:
            return False
        return True

    def _pulled_batches(self, done: int) -> Iterator[list[Period]]:
        """Batches of windows whose ties are in hand. The next batches' are pulled meanwhile."""
        windows = self._windows
        size = max(1, min(_BATCH_WINDOWS, WEEK // windows.step))
        firsts = range(done, windows.count, size)

        def pull(first: int) -> tuple[Any, Ties]:
            start = max(windows[first].start, windows[first - 1].end if first else UNDATED)
            end = windows[min(first + size, windows.count) - 1].end
            return self._world.dated_ties(self._activity, Period(start, end))

        with ThreadPoolExecutor(_PULLS_AHEAD) as puller:
            pulls = (puller.submit(pull, first) for first in firsts)
            coming = deque(islice(pulls, _PULLS_AHEAD))
            for first in firsts:
                self._sliding.extend(*coming.popleft().result())
                coming.extend(islice(pulls, 1))
                yield [windows[i] for i in range(first, min(first + size, windows.count))]

    def _detect(self, batch: list[Period]) -> None:
        steps, summaries = [], []
        for window in batch:
            stop_if_interrupted()
            # Random choices follow the window's number, so the first equals `find_communities`.
            number = self._windows.ended_by(window.end) - 1
            step = self._tracker.update(self._sliding.move_to(window), number)
            steps.append(step)
            summaries.append(
                asdict(window)
                | asdict(self._tracker.summary())
                | {"converged": step.converged, "checkpoint": self._tracker.checkpoint()}
            )
        self._writer.append(summaries, *self._as_stays(steps, batch))

    def _as_stays(self, steps: list[Step], batch: list[Period]) -> tuple[dict[str, int], Columns]:
        """When each mover's earlier stay ends, and the stays that the moves begin."""
        player = np.concatenate([step.players for step in steps])
        community = np.concatenate([step.communities for step in steps])
        start = np.repeat([window.end for window in batch], [len(step.players) for step in steps])
        order = np.argsort(player, kind="stable")
        player, community, start = player[order], community[order], start[order]
        first = np.diff(player, prepend=-1) != 0
        end = np.where(np.roll(first, -1), FOREVER, np.roll(start, -1))
        movers = self._world.players[player[first]]
        nodes = self._world.nodes["node"].array[player].to_numpy()
        stays = {"player": nodes, "community": community, "start": start, "end": end}
        ends = dict(zip(movers.tolist(), start[first].tolist(), strict=True))
        return ends, {name: column[community != NONE] for name, column in stays.items()}
