"""The chance of a yes to a question, learnt from earlier scenes and tested on some of them.

Learning has two steps. The first finds how to rank the rows of one scene, so signals count as
differences from their scene's mean and each scene has a base rate of its own. The second turns
ranks into chances over the whole horizon, trusting recent scenes most.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from scipy.stats import rankdata

from ...model.time import WEEK
from .models import Calibration, Examples, fit_weights
from .past import LEAST_EVENTS, Past
from .questions import Cases, Question
from .signals import as_matrix
from .timeline import Flags, Floats

_VARIANCE = 0.01
_LEAST_COVERAGE = 0.1


@dataclass(frozen=True, slots=True)
class Model:
    weights: Floats
    calibration: Calibration


class Asked:
    """The players of one scene that a question is asked of, and how each differs from the mean."""

    def __init__(self, question: Question, cases: Cases) -> None:
        self.question, self.cases, self.origin = question, cases, cases.scene.origin
        self.rows = np.flatnonzero(question.asked(cases.scene))
        values = as_matrix(cases.signals)[self.rows]
        self.values = (values - values.sum(axis=0) / max(len(values), 1)).astype(np.float32)

    def outcome(self, until: int) -> Flags:
        return self.question.outcome(self.cases.scene, until)[self.rows]


@dataclass(frozen=True, slots=True)
class Answer:
    """A forecast made in one scene. Without a model, it is the question's plain baseline."""

    asked: Asked
    model: Model | None
    chance: Floats

    @property
    def by_player(self) -> Floats:
        """The chances of all players, missing for those who were not asked."""
        chance = np.full(len(self.asked.cases.cluster), np.nan)
        chance[self.asked.rows] = self.chance
        return chance


class Learner:
    def __init__(self, past: Past, question: Question, earlier: Sequence[Cases]) -> None:
        """`earlier` are the cases of the past's scenes."""
        self.past, self.question = past, question
        self.scenes = [Asked(question, cases) for cases in earlier]

    def answer(self, present: Cases) -> tuple[Answer, list[Answer]]:
        """The forecast, and those that the same method would have made in the test scenes."""
        now = Asked(self.question, present)
        model = self.fit(now.origin)
        replays = []
        for then in (self.scenes[index] for index in self.past.tests):
            earlier = model and self.fit(then.origin)
            if earlier or not model:
                coverage = self._coverage(then, now.origin)
                replays.append(Answer(then, earlier, self.chances(earlier, then, coverage)))
        return Answer(now, model, self.chances(model, now)), replays

    def fit(self, moment: int) -> Model | None:
        """A model from what was known at a moment, if that was enough."""
        scenes = self._known(moment)
        if not self.past.long_enough(moment) or self._events(scenes, moment) < LEAST_EVENTS:
            return None
        ranking = [self._ranking(scene, moment) for scene in scenes]
        ranking = [each for each in ranking if 0 < each.happened.sum() < len(each.happened)]
        if not ranking:
            return None
        weights = fit_weights(Examples.join(ranking), scenes[0].cases.signals, _VARIANCE)
        levels = Examples.join([self._levels(scene, weights, moment) for scene in scenes])
        return None if levels.happened.all() else Model(weights, Calibration.fit(levels))

    def chances(self, model: Model | None, now: Asked, coverage: float = 1) -> Floats:
        if model is not None:
            return model.calibration.chances(now.values @ model.weights, coverage)
        # The plain rule's ranks, spread evenly around the rate seen so far.
        ranks = rankdata(-now.cases.rules[self.question.fallback][now.rows])
        share = (ranks - 0.5) / max(len(ranks), 1)
        rate = self._rate(now.origin)
        return np.asarray(rate + min(rate, 1 - rate) * (2 * share - 1))

    def hindsight(self, answer: Answer) -> list[tuple[Answer, int]]:
        """What an answer's model says of the scenes it learnt from, each until a moment."""
        model, moment = answer.model, answer.asked.origin
        return [
            (
                Answer(scene, model, self.chances(model, scene, self._coverage(scene, moment))),
                self._until(scene, moment),
            )
            for scene in self._known(moment)
        ]

    def _known(self, moment: int) -> list[Asked]:
        """The scenes whose sequel had been watched, at least in part, by a moment."""
        return [
            scene
            for scene in self.scenes
            if len(scene.rows) and self._coverage(scene, moment) >= _LEAST_COVERAGE
        ]

    def _until(self, scene: Asked, moment: int) -> int:
        return min(scene.cases.scene.end, moment)

    def _coverage(self, scene: Asked, moment: int) -> float:
        return self.past.coverage(scene.origin, self._until(scene, moment))

    def _events(self, scenes: Sequence[Asked], moment: int) -> int:
        """Scenes overlap, so each player is counted once."""
        rows = [scene.rows[scene.outcome(self._until(scene, moment))] for scene in scenes]
        return len(np.unique(np.concatenate(rows))) if rows else 0

    def _ranking(self, scene: Asked, moment: int) -> Examples:
        # Signs of leaving show shortly before it, and near labels repeat each event less often.
        until = self._until(scene, moment)
        if self.question.of_rosters:
            until = min(until, scene.origin + self.past.lead)
        happened = scene.outcome(until)
        # Thirty who walk out together teach less than thirty who each decide alone.
        cluster = scene.cases.cluster[scene.rows]
        together = np.bincount(cluster, happened)[cluster] if self.question.of_rosters else 1
        weight = 1 / np.sqrt(np.where(happened, together, 1))
        rate = (weight[happened].sum() + 0.5) / (weight.sum() + 1)
        values = np.column_stack([scene.values, np.full(len(weight), logit(rate))])
        return Examples(values, happened, weight)

    def _levels(self, scene: Asked, weights: Floats, moment: int) -> Examples:
        rows = len(scene.rows)
        coverage = np.full(rows, np.log(self._coverage(scene, moment)))
        age = self.past.timeline.clock(moment) - self.past.timeline.clock(scene.origin)
        weight = np.full(rows, 0.5 ** (age / max(self.past.timeline.horizon, WEEK)))
        happened = scene.outcome(self._until(scene, moment))
        return Examples(np.column_stack([scene.values @ weights, coverage]), happened, weight)

    def _rate(self, moment: int) -> float:
        """The rate in the best-watched scene. With no scene at all it is one in ten."""
        events, cases = 1.0, 10.0
        if scenes := self._known(moment):
            scene = max(reversed(scenes), key=lambda each: self._coverage(each, moment))
            watched = self._coverage(scene, moment) if self.question.of_rosters else 1
            events += scene.outcome(self._until(scene, moment)).sum()
            cases += len(scene.rows) * watched
        return min(events / cases, 0.9)
