"""Finding communities, window by window."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ..analytics.communities.sliding import SlidingWindow
from ..analytics.communities.tracking import Step, Tracker, check_method
from ..cypher import runs, worlds
from ..cypher.columns import Columns
from ..cypher.database import connect
from ..cypher.jobs import Job, activity_job
from ..cypher.settings import Settings
from ..cypher.worlds import Activity
from ..model import VERSION, progress
from ..model.errors import NoDataError
from ..model.tables import with_datetimes
from ..model.ties import Ties
from ..model.time import DAY, FOREVER, UNDATED, WEEK, Duration, Moment, Period, parse_duration
from ..model.windows import Windows
from ._internal.parallel import run_all, stop_if_interrupted
from ._internal.world import World

log = logging.getLogger("guildgraph")

_COLLAPSE_SHARE = 0.5
_COLLAPSE_PLAYERS = 50
_BATCH_WINDOWS = 200
_PULLS_AHEAD = 2


@dataclass(frozen=True)
class _Request:
    """One activity's detection, in a form that can be sent to another machine."""

    settings: Settings
    world: str
    activity: str
    method: str
    seed: int
    period: Period
    length: int | None
    step: int

    def windows(self, activity: Activity) -> Windows:
        if activity.undated:
            return Windows.whole(Period(), activity.extent)
        if self.length is None:
            return Windows.whole(self.period, activity.extent)
        return Windows.sliding(self.period, activity.extent, self.length, self.step)


def detect(
    *,
    world: str | Sequence[str] | None = "default",
    activities: str | Sequence[str] | None = None,
    window: Duration = "7d",
    step: Duration | None = None,
    method: str = "propagation",
    start: Moment | None = None,
    end: Moment | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Find each activity's communities in every window, and store labels and history.

    `world` may be several, or None for all. `window` is a length or `all`; `step` is a day, or
    the window if that is shorter. With unchanged options the last run is continued, and only
    windows that new data outdates are redone. Returns a row for each world and activity, which
    describes the last window.
    """
    period = Period.parse(start, end)
    length, stride = check_options(window, step, method)
    database = connect()
    names = [world] if isinstance(world, str) else world or list(worlds.read_states(database))

    requests, empty = [], []
    for name in dict.fromkeys(names or ["default"]):
        source = World(database, name)
        for activity in source.choose(activities):
            request = _Request(
                database.settings, name, activity.name, method, seed, period, length, stride
            )
            if source.has_rows(activity, period) and source.has_rows(
                activity, request.windows(activity).covered
            ):
                requests.append(request)
            else:
                empty.append(
                    f"The windows from {period} are empty for {activity.name!r} in world {name!r}, "
                    f"whose data runs from {activity.extent}."
                )
    if empty and (activities or not requests):
        raise NoDataError(empty[0])
    for message in empty:
        log.warning(message)

    rows = run_all(_detect_activity, requests, jobs=jobs, scheduler=scheduler)
    for row in rows:
        _warn_of_trouble(row)
    summary = pd.DataFrame(rows).drop(columns=["capped", "collapsed"])
    return with_datetimes(summary, "window_start", "window_end")


def check_options(window: Duration, step: Duration | None, method: str) -> tuple[int | None, int]:
    """The seconds in a window, if it is not `all`, and in a step."""
    check_method(method)
    length = None if window == "all" else parse_duration(window, "--window")
    return length, min(length or DAY, DAY) if step is None else parse_duration(step, "--step")


def _warn_of_trouble(row: dict[str, Any]) -> None:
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


def _detect_activity(request: _Request) -> dict[str, Any]:
    database = connect(request.settings)
    with activity_job(database, request.world, request.activity) as job:
        world = World(database, request.world)
        (activity,) = world.choose(request.activity)
        windows = request.windows(activity)
        options = runs.RunOptions(
            request.method, request.seed, VERSION, windows.start, windows.length, windows.step
        )
        run = world.run(activity)
        done = 0
        if run and run.options == options:
            valid_to = run.reached if run.outdated_from is None else run.outdated_from
            done = windows.ended_by(min(valid_to, run.reached))
        if not (
            run and run.finished and done == windows.count and run.reached == windows.covered.end
        ):
            _Detection(world, job, activity, windows, options).continue_after(done)

        # Warnings concern the new windows, or else the last, so a quiet night reads little.
        first_new = windows[min(done, windows.count - 1)]
        found = runs.read_windows(database, world.name, activity.name, first_new.end, FOREVER)
    last = found.iloc[-1]
    collapsed = (found["largest_share"] > _COLLAPSE_SHARE) & (found["players"] >= _COLLAPSE_PLAYERS)
    return {
        "world": world.name,
        "activity": activity.name,
        "method": request.method,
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
        self, world: World, job: Job, activity: Activity, windows: Windows, options: runs.RunOptions
    ) -> None:
        self._world = world
        self._activity = activity
        self._windows = windows
        self._options = options
        self._writer = runs.RunWriter(job, activity.name)
        self._sliding = SlidingWindow()
        self._tracker = self._new_tracker()

    def _new_tracker(self) -> Tracker:
        players, timed = self._world.players.tolist(), self._activity.has_sessions
        return Tracker(players, self._options.method, self._options.seed, timed)

    def continue_after(self, done: int) -> None:
        last = self._windows[done - 1] if done else None
        self._writer.begin(self._options, reached=last.end if last else UNDATED)
        if last and not self._restore(last):
            log.warning(
                "The graph of %r was edited, so detection starts over.", self._activity.name
            )
            done, self._sliding, self._tracker = 0, SlidingWindow(), self._new_tracker()
            self._writer.begin(self._options, reached=UNDATED)
        title = f"Detecting {self._activity.name} in {self._world.name}"
        with progress.task(title, self._windows.count - done) as advance:
            for batch in self._pulled_batches(done):
                self._detect(batch)
                advance(len(batch))
        communities = pd.Series(self._tracker.communities, self._world.players)
        self._writer.finish(communities[communities >= 0])

    def _restore(self, window: Period) -> bool:
        """Take up the run after this window, unless its labels no longer fit its ties."""
        world = self._world
        stays = runs.read_stays(world.database, world.name, self._activity.name, after=window.end)
        communities = np.full(len(world.players), -1)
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
            step = self._tracker.update(self._sliding.move_to(window), window.end)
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
        return ends, {name: column[community >= 0] for name, column in stays.items()}
