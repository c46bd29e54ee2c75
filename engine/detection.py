"""One activity's detection: pulling its ties, tracking its communities and storing them."""

import logging
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from ..analytics.communities.notices import notices
from ..analytics.communities.options import DetectionOptions
from ..analytics.communities.scale import Scale
from ..analytics.communities.tracking import Step, Summary, Tracker
from ..analytics.network.encounters import Encounters
from ..analytics.network.sliding import SlidingWindow
from ..cypher import runs
from ..cypher.columns import Columns
from ..cypher.database import connect
from ..cypher.jobs import Job, activity_job
from ..cypher.settings import Settings
from ..cypher.worlds import Activity
from ..model import RESULTS_VERSION, progress
from ..model.errors import NoDataError
from ..model.tables import with_datetimes
from ..model.ties import NONE
from ..model.time import FOREVER, UNDATED, WEEK, Moment, Period
from ..model.windows import Windows
from .options import DetectOptions
from .parallel import run_all, stop_if_interrupted
from .reading.ties import TieReader
from .reading.world import Names, World
from .staleness import why_stale

log = logging.getLogger("guildgraph")

_EMPTY = asdict(Summary())
_BATCH_WINDOWS = 200
_PULLS_AHEAD = 2


@dataclass(frozen=True)
class Request:
    """One activity's detection, in a form that can be sent to another machine."""

    settings: Settings
    world: str
    activity: str
    options: DetectOptions
    end: Moment | None = None

    @property
    def asked(self) -> dict[str, Any]:
        """The options that later detections keep. A period with an end is for this one alone."""
        return (self.options if self.end is None else replace(self.options, start=None)).changed()


def detect_all(
    requests: Sequence[Request], *, jobs: int | None = None, scheduler: str | None = None
) -> pd.DataFrame:
    """A row for each, which describes its last window."""
    results = run_all("Detecting", detect_activity, requests, jobs=jobs, scheduler=scheduler)
    rows, said = zip(*results, strict=True)
    for notice in chain(*said):
        log.warning(notice)
    return with_datetimes(pd.DataFrame(rows), "window_start", "window_end")


def plan(
    worlds: Sequence[World],
    names: Names,
    given: Mapping[str, Any],
    end: Moment | None = None,
    *,
    defaults: bool = False,
) -> list[Request]:
    """For those activities whose windows hold data. An empty one is an error only if it is named,
    or if all are. Options that are not `given` stay as they were, or else take their `defaults`."""
    chosen, empty = [], []
    for world in worlds:
        stored, ties = runs.read_runs(world.database, world.name), TieReader(world)
        for activity in world.choose(names, combined=True):
            run, what = stored.get(activity.name), f"{activity.name!r} in world {world.name!r}"
            options = DetectOptions.over(run.asked if run and not defaults else {}, given)
            period = options.period(end)
            if (
                ties.first_time(activity, period) is None
                or ties.first_time(activity, options.windows(activity, end).covered) is None
            ):
                empty.append(
                    f"The windows from {period} are empty for {what}, whose data runs from "
                    f"{activity.extent}."
                )
                continue
            request = Request(world.database.settings, world.name, activity.name, options, end)
            moved = run and "start" in given and run.options.start != period.start
            if run and (run.asked != request.asked or (moved and not activity.undated)):
                log.warning("These options replace the communities of %s, and their history.", what)
            chosen.append(request)
    if empty and (names or not chosen):
        raise NoDataError(empty[0])
    for message in empty:
        log.warning(message)
    return chosen


def detect_activity(request: Request) -> tuple[dict[str, Any], list[str]]:
    """The figures of the last window, and what to warn of."""
    database = connect(request.settings)
    with activity_job(database, request.world, request.activity) as job:
        world = World(database, request.world)
        (activity,) = world.choose(request.activity)
        windows = request.options.windows(activity, request.end)
        options = runs.RunOptions(
            **asdict(request.options.detection),
            version=RESULTS_VERSION,
            start=windows.start,
            window_seconds=windows.length,
            step_seconds=windows.step,
        )
        run = runs.read_run(database, world.name, activity.name)
        done = 0
        if run and run.options == options:
            valid_to = run.reached if run.outdated_from is None else run.outdated_from
            done = windows.ended_by(min(valid_to, run.reached))
        scale = None
        if why_stale(run, request.asked, windows.covered.end) or (
            run and (done, run.reached) != (windows.count, windows.covered.end)
        ):
            detection = _Detection(world, job, activity, windows, request.options.detection)
            scale = detection.continue_after(done, options, request.asked)

        # Warnings concern the new windows, or else the last, so a quiet night reads little.
        first_new, last = windows[min(done, windows.count - 1)], windows[windows.count - 1]
        found = runs.read_windows(database, world.name, activity.name, first_new.end, FOREVER)
        stored, _ = runs.RunWriter(job, activity.name).latest(last.end)
    figures = found.iloc[-1] if len(found) else _EMPTY
    row = {
        "world": world.name,
        "activity": activity.name,
        "method": options.method,
        "windows": stored,
        "window_start": last.start,
        "window_end": last.end,
        **{name: figures[name] for name in _EMPTY},
    }
    what = f"{activity.name!r} in world {world.name!r}"
    return row, list(notices(what, found, scale, request.options))


class _Detection:
    """Pulls, detects and writes batches of windows, with the three overlapping in time.

    Of a stretch of windows without a tie only the first is stored, which ends the communities.
    """

    def __init__(
        self,
        world: World,
        job: Job,
        activity: Activity,
        windows: Windows,
        options: DetectionOptions,
    ) -> None:
        self._world = world
        self._ties = TieReader(world)
        self._activity = activity
        self._windows = windows
        self._options = options
        self._writer = runs.RunWriter(job, activity.name)
        self._start_over()

    def _start_over(self) -> None:
        activity, players = self._activity, self._world.players.tolist()
        self._sliding = SlidingWindow(len(activity.sources), len(players), activity.unit)
        self._tracker = Tracker(players, activity.unit, self._options)
        self._stored = 0

    def continue_after(self, done: int, run: runs.RunOptions, asked: Mapping[str, Any]) -> Scale:
        last = self._windows[done - 1] if done else None
        self._writer.begin(run, asked, reached=last.end if last else UNDATED)
        if last and not self._restore(last):
            log.warning(
                "The graph of %r was edited, so detection starts over.", self._activity.name
            )
            done = 0
            self._start_over()
            self._writer.begin(run, asked, reached=UNDATED)
        title = f"Detecting {self._activity.name} in {self._world.name}"
        with progress.task(title, self._windows.count - done) as advance:
            for batch in self._pulled_batches(done):
                advance(batch.start - done)
                self._detect(batch, advance)
                done = batch.stop
        scale = self._tracker.scale()
        communities = pd.Series(self._tracker.communities, self._world.players)
        self._writer.finish(communities[communities != NONE], self._windows.covered.end)
        return scale

    def _restore(self, window: Period) -> bool:
        """Take up the run after this window, unless its labels no longer fit its ties."""
        world = self._world
        stored = self._writer.resume()
        stored = stored[~stored.index.duplicated()]
        communities = np.array(stored.reindex(world.nodes["node"], fill_value=NONE), np.int64)
        self._sliding.extend(self._ties.encounters(self._activity, window))
        ties = self._sliding.move_to(window)
        try:
            self._stored, checkpoint = self._writer.latest(window.end)
            self._tracker.restore(ties, communities, checkpoint)
        except ValueError:
            return False
        return True

    def _batches(self, first: int) -> Iterator[range]:
        """The numbers of the windows from this one on, leaping over stretches without a row."""
        windows = self._windows
        size = max(1, min(_BATCH_WINDOWS, WEEK // windows.step))
        while first < windows.count:
            yield range(first, first := min(first + size, windows.count))
            if first < windows.count:
                time = self._ties.first_time(self._activity, Period(windows[first - 1].start))
                first = windows.count if time is None else max(first, windows.ended_by(time))

    def _pulled_batches(self, done: int) -> Iterator[range]:
        """Batches of windows whose ties are in hand. The next batches' are pulled meanwhile."""
        windows = self._windows

        def pull(batch: range) -> tuple[range, list[Encounters]]:
            first = batch.start
            start = max(windows[first].start, windows[first - 1].end if first else UNDATED)
            period = Period(start, windows[batch[-1]].end)
            return batch, self._ties.encounters(self._activity, period)

        with ThreadPoolExecutor(_PULLS_AHEAD) as puller:
            pulls = (puller.submit(pull, batch) for batch in self._batches(done))
            coming = deque(islice(pulls, _PULLS_AHEAD))
            while coming:
                batch, encounters = coming.popleft().result()
                self._sliding.extend(encounters)
                coming.extend(islice(pulls, 1))
                yield batch

    def _detect(self, batch: range, advance: progress.Advance) -> None:
        steps, summaries = {}, []
        for number in batch:
            stop_if_interrupted()
            window = self._windows[number]
            # Random choices follow the window's number, so the first equals `find_communities`.
            step = self._tracker.update(self._sliding.move_to(window), number)
            summary = self._tracker.summary()
            if summary.players or len(step.players) or not number:
                self._stored += 1
                steps[window.end] = step
                more = {"number": self._stored, "checkpoint": self._tracker.checkpoint()}
                summaries.append(
                    asdict(window) | asdict(summary) | more | {"converged": step.converged}
                )
            advance(1)
        if steps:
            self._writer.append(summaries, *self._as_stays([*steps.values()], [*steps]))

    def _as_stays(self, steps: list[Step], ends: list[int]) -> tuple[dict[str, int], Columns]:
        """When each mover's earlier stay ends, and the stays that the moves begin."""
        player = np.concatenate([step.players for step in steps])
        community = np.concatenate([step.communities for step in steps])
        start = np.repeat(ends, [len(step.players) for step in steps])
        order = np.argsort(player, kind="stable")
        player, community, start = player[order], community[order], start[order]
        first = np.diff(player, prepend=-1) != 0
        end = np.where(np.roll(first, -1), FOREVER, np.roll(start, -1))
        nodes = self._world.nodes["node"].array[player].to_numpy()
        stays = {"player": nodes, "community": community, "start": start, "end": end}
        closing = dict(zip(nodes[first].tolist(), start[first].tolist(), strict=True))
        return closing, {name: column[community != NONE] for name, column in stays.items()}
