"""The chance of a yes to a question, learnt from earlier scenes and tested on some of them.

Learning has two steps. The first finds how to rank the rows of one scene, so signals count as
differences from their scene's mean and each scene has a base rate of its own. The second turns
ranks into chances over the whole horizon, trusting recent scenes most.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import rankdata

from ...model.tables import table
from ...model.time import WEEK
from .backtest import BACKTEST, Resamples, score_chances
from .models import Calibration, Examples, fit_weights
from .past import LEAST_EVENTS, Past, Verdict
from .questions import Cases, Question
from .signals import as_matrix, reasons
from .timeline import Flags, Floats

_VARIANCE = 0.01
_LEAST_COVERAGE = 0.1


@dataclass(frozen=True, slots=True)
class Estimate:
    """An entry for each player or guild. Where the question is not asked, the chance is missing."""

    chance: Floats
    reasons: list[str]
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class _Model:
    weights: Floats
    calibration: Calibration


class _Asked:
    """The rows of one scene that a question is asked of."""

    def __init__(self, question: Question, cases: Cases) -> None:
        self.question, self.cases, self.origin = question, cases, cases.scene.origin
        self.rows = np.flatnonzero(question.asked(cases.scene))
        values = as_matrix(cases.signals)[self.rows]
        self.values = (values - values.sum(axis=0) / max(len(values), 1)).astype(np.float32)

    def outcome(self, until: int) -> Flags:
        return self.question.outcome(self.cases.scene, until)[self.rows]


def estimate(past: Past, question: Question, earlier: Sequence[Cases], present: Cases) -> Estimate:
    """`earlier` are the cases of the past's scenes."""
    learner = _Learner(past, question, [_Asked(question, cases) for cases in earlier])
    now = _Asked(question, present)
    model = learner.fit(now.origin)

    chance = np.full(len(present.cluster), np.nan)
    chance[now.rows] = learner.chances(model, now)
    words = np.full(len(chance), "", object)
    if model is None:
        values = present.rules[question.fallback][now.rows]
        words[now.rows] = [f"{question.fallback}: {value:g}" for value in values]
    else:
        shares = now.values * model.weights
        towards = np.where(shares.sum(axis=1) < 0, -1, 1)[:, None]
        signals = [signal[now.rows] for signal in present.signals]
        words[now.rows] = reasons(signals, shares * towards, now.values > 0)

    scores = learner.backtest(modelled=model is not None)
    fallback = question.fallback if model is None else None
    verdict = past.verdict(question.subject, fallback, question.events, scores)
    return Estimate(chance, words.tolist(), verdict)


@dataclass(frozen=True, slots=True)
class _Learner:
    past: Past
    question: Question
    scenes: Sequence[_Asked]

    def fit(self, moment: int) -> _Model | None:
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
        return None if levels.happened.all() else _Model(weights, Calibration.fit(levels))

    def chances(self, model: _Model | None, now: _Asked, coverage: float = 1) -> Floats:
        if model is not None:
            return model.calibration.chances(now.values @ model.weights, coverage)
        # The plain rule's ranks, spread evenly around the rate seen so far.
        ranks = rankdata(-now.cases.rules[self.question.fallback][now.rows])
        share = (ranks - 0.5) / max(len(ranks), 1)
        rate = self._rate(now.origin)
        return np.asarray(rate + min(rate, 1 - rate) * (2 * share - 1))

    def backtest(self, modelled: bool) -> pd.DataFrame:
        """Forecast again at each test scene, and score that on those who were then active."""
        parts = []
        for then in (self.scenes[index] for index in self.past.tests):
            model = self.fit(then.origin) if modelled else None
            if modelled and model is None:
                continue
            part = {
                "chance": self.chances(
                    model, then, self._coverage(then, self.past.timeline.moment)
                ),
                "happened": then.outcome(then.origin + self.past.timeline.horizon),
                "cluster": then.cases.cluster[then.rows],
                **{rule: values[then.rows] for rule, values in then.cases.rules.items()},
            }
            parts.append(pd.DataFrame(part)[then.cases.active[then.rows]])
        if not parts or (rows := pd.concat(parts))["happened"].nunique() < 2:
            return table(BACKTEST)
        chance, happened = rows.pop("chance").to_numpy().round(4), rows.pop("happened").to_numpy()
        resamples = Resamples(rows.pop("cluster").to_numpy(), self.past.seed)
        rules = {rule: rows[rule].to_numpy() for rule in rows.columns}
        return score_chances(self.question.name, chance, rules, happened, resamples)

    def _known(self, moment: int) -> list[_Asked]:
        """The scenes whose sequel had been watched, at least in part, by a moment."""
        return [
            scene
            for scene in self.scenes
            if len(scene.rows) and self._coverage(scene, moment) >= _LEAST_COVERAGE
        ]

    def _until(self, scene: _Asked, moment: int) -> int:
        return min(scene.origin + self.past.timeline.horizon, moment)

    def _coverage(self, scene: _Asked, moment: int) -> float:
        return self.past.coverage(scene.origin, self._until(scene, moment))

    def _events(self, scenes: Sequence[_Asked], moment: int) -> int:
        """Scenes overlap, so each player or guild is counted once."""
        rows = [scene.rows[scene.outcome(self._until(scene, moment))] for scene in scenes]
        return len(np.unique(np.concatenate(rows))) if rows else 0

    def _ranking(self, scene: _Asked, moment: int) -> Examples:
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

    def _levels(self, scene: _Asked, weights: Floats, moment: int) -> Examples:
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
