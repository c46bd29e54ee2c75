"""Which earlier moments a forecast learns from and is tested on."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...model import progress
from ...model.time import DAY, Period, spell_duration
from .backtest import in_a_sentence
from .history import History
from .questions import Cases, player_cases
from .snapshot import Snapshot
from .timeline import Timeline

LEAST_EVENTS = 20

_MODEL = "logistic regression"
_MOST_SNAPSHOTS, _FEWEST_SNAPSHOTS = 16, 5
_PLAYER_SNAPSHOTS = 300_000
"""A large world has enough examples in fewer snapshots."""
_TESTS = 3


@dataclass(frozen=True, slots=True)
class Validation:
    """How a forecast was made, and how well the same way did on earlier days."""

    model: str
    backtest: pd.DataFrame
    summary: str

    @property
    def modelled(self) -> bool:
        return self.model == _MODEL


class TrainingSplits:
    """The present snapshot, and a bounded number of earlier ones that are whole days apart."""

    def __init__(self, history: History, horizon: int, seed: int = 0) -> None:
        timeline = Timeline(history, horizon, seed)
        self.timeline, self.seed = timeline, seed
        moment = timeline.moment
        days = np.arange(moment - DAY, timeline.start, -DAY)
        # In an outage the world looks the same from one day to the next.
        days = days[timeline.watched_by(days) - timeline.watched_by(days - DAY) >= DAY / 4]
        wanted = np.clip(
            _PLAYER_SNAPSHOTS // len(timeline.players), _FEWEST_SNAPSHOTS, _MOST_SNAPSHOTS
        )
        spread = np.linspace(0, len(days) - 1, min(wanted, len(days))).round().astype(int)

        apart = math.ceil(horizon / DAY) * DAY
        tests = [
            origin
            for origin in range(moment - apart, timeline.start, -apart)
            if self.long_enough(origin) and timeline.has_seen_through(origin)
        ][:_TESTS]
        origins = sorted({*days[spread].tolist(), *tests})
        self.snapshots = [Snapshot(timeline, origin) for origin in origins]
        self.tests = [index for index, origin in enumerate(origins) if origin in tests]
        """The snapshots to test on. Their horizons do not overlap, and were mostly watched."""
        self.present = Snapshot(timeline, moment)
        self.models: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        """By question and moment. The forecasts of players and of guilds share them."""

    @cached_property
    def cases(self) -> list[Cases]:
        """Of each snapshot, and last of the present."""
        cases = []
        with progress.task("Working out the signals", len(self.snapshots) + 1) as advance:
            for snapshot in self.snapshots:
                cases.append(player_cases(snapshot))
                snapshot.free_large_ties()
                advance(1)
            return [*cases, player_cases(self.present)]

    @property
    def needed(self) -> float:
        """Watched seconds that a model needs: two days to look back on, and half a horizon."""
        return 2 * DAY + self.timeline.horizon / 2

    @property
    def lead(self) -> int:
        """How far ahead the labels look that teach ranking: half the horizon, in whole days."""
        return min(self.timeline.horizon, max(DAY, self.timeline.horizon // 2 // DAY * DAY))

    def long_enough(self, moment: int) -> bool:
        return bool(self.timeline.watched_by(moment) >= self.needed)

    def coverage(self, origin: int, until: int) -> float:
        """The watched time between two moments, as a share of the horizon."""
        return self.timeline.watched(Period(origin, until)) / self.timeline.horizon

    def validation(
        self, subject: str, fallback: str | None, events: str, scores: pd.DataFrame
    ) -> Validation:
        """`fallback` names the baseline that stood in for a model, if one did."""
        timeline = self.timeline
        watched, needed = timeline.watched_by(timeline.moment) / DAY, self.needed / DAY
        ahead = f"{subject}, {spell_duration(timeline.horizon)} ahead"
        if fallback is None:
            model, how = _MODEL, f"{ahead}: learnt from {watched:.1f} watched days."
        else:
            model = f"baseline: {fallback}"
            lack = f"are only {watched:.1f} days" if watched < needed else "were too few of those"
            how = (
                f"{ahead}: this is the plain baseline ({fallback}), not a model. A model needs "
                f"{needed:g} watched days of history with {LEAST_EVENTS} {events}, "
                f"and there {lack}."
            )
        if not scores.empty:
            tested = in_a_sentence(scores)
        elif self.tests:
            tested = "It has no backtest, since too little happened on earlier days."
        else:
            tested = f"It has no backtest, which needs {needed + timeline.horizon / DAY:g} days."
        return Validation(model, scores, f"{how} {tested}")
