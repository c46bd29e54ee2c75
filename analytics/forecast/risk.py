"""The chance of a yes to a question, learnt from earlier snapshots and tested on some of them.

Learning has two steps. The first finds how to rank the rows of one snapshot, so signals count as
differences from their snapshot's mean and each has a base rate of its own. The second turns ranks
into chances over the whole horizon, trusting recent snapshots most.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from scipy.stats import rankdata

from ...model.time import WEEK, Period
from ..compiled import Flags, Floats
from .models import Calibration, Examples, fit_weights
from .questions import Cases, Question
from .signals import as_matrix
from .splits import LEAST_EVENTS, TrainingSplits

_VARIANCE = 0.01
_LEAST_COVERAGE = 0.1


@dataclass(frozen=True, slots=True)
class Model:
    weights: Floats
    calibration: Calibration


class Cohort:
    """A snapshot's players that a question is asked of, and how each differs from the mean."""

    def __init__(self, question: Question, cases: Cases) -> None:
        self.question, self.cases, self.snapshot = question, cases, cases.snapshot
        self.origin = cases.snapshot.origin
        self.rows = np.flatnonzero(question.asked(cases.snapshot))
        values = as_matrix(cases.signals)[self.rows]
        self.values = (values - values.sum(axis=0, dtype=float) / max(len(values), 1)).astype(
            np.float32
        )

    def outcome(self, until: int) -> Flags:
        """As known at a moment. What happens after the horizon does not count."""
        return self.question.outcome(self.snapshot, min(until, self.snapshot.end))[self.rows]


@dataclass(frozen=True, slots=True)
class Answer:
    """A forecast made in one snapshot. Without a model, it is the question's plain baseline."""

    cohort: Cohort
    model: Model | None
    chance: Floats

    @property
    def by_player(self) -> Floats:
        """The chances of all players, missing for those who were not asked."""
        chance = np.full(len(self.cohort.snapshot.guild), np.nan)
        chance[self.cohort.rows] = self.chance
        return chance


class RiskModel:
    def __init__(self, splits: TrainingSplits, question: Question, earlier: list[Cases]) -> None:
        self.splits, self.question = splits, question
        self.cohorts = [Cohort(question, cases) for cases in earlier]
        self._models: dict[int, Model | None] = splits.models[question.name]

    def fit(self, moment: int) -> Model | None:
        if moment not in self._models:
            self._models[moment] = self._fit(moment)
        return self._models[moment]

    def answer(self, present: Cases) -> tuple[Answer, list[Answer]]:
        """The forecast, and those that the same method would have made in the test snapshots."""
        now = Cohort(self.question, present)
        model = self.fit(now.origin)
        replays = []
        for then in (self.cohorts[index] for index in self.splits.tests):
            earlier = model and self.fit(then.origin)
            if earlier or not model:
                coverage = self._coverage(then, now.origin)
                replays.append(Answer(then, earlier, self.chances(earlier, then, coverage)))
        return Answer(now, model, self.chances(model, now)), replays

    def earlier(self, answer: Answer) -> list[Answer]:
        """What was forecast in each snapshot before it, for as much of the horizon as was seen.

        If there was no model yet, it is what the answer's own method says of those snapshots.
        """
        moment = answer.cohort.origin
        known = self._known(moment)
        made = [(x, self.fit(x.origin)) for x in known if answer.model and self.fit(x.origin)]
        return [
            Answer(cohort, model, self.chances(model, cohort, self._coverage(cohort, moment)))
            for cohort, model in made or [(cohort, answer.model) for cohort in known]
        ]

    def weight(self, cohort: Cohort, moment: int) -> float:
        """How much a snapshot counts in calibration. It halves with each horizon of age."""
        age = self.splits.timeline.watched(Period(cohort.origin, moment))
        return float(0.5 ** (age / max(self.splits.timeline.horizon, WEEK)))

    def _fit(self, moment: int) -> Model | None:
        """A model from what was known at a moment, if that was enough."""
        cohorts = self._known(moment)
        if not self.splits.long_enough(moment) or self._events(cohorts, moment) < LEAST_EVENTS:
            return None
        ranking = [self._ranking(cohort, moment) for cohort in cohorts]
        ranking = [each for each in ranking if 0 < each.happened.sum() < len(each.happened)]
        if not ranking:
            return None
        weights = fit_weights(Examples.join(ranking), cohorts[0].cases.signals, _VARIANCE)
        levels = Examples.join([self._levels(cohort, weights, moment) for cohort in cohorts])
        return None if levels.happened.all() else Model(weights, Calibration.fit(levels))

    def chances(self, model: Model | None, now: Cohort, coverage: float = 1) -> Floats:
        if model is not None:
            odds = model.calibration.log_odds(self._columns(now, model.weights, coverage))
            return np.asarray(expit(odds + self.question.of_rosters * np.log(coverage)))
        # The plain rule's ranks, spread evenly around the rate seen so far.
        ranks = rankdata(-now.cases.rules[self.question.fallback][now.rows])
        share = (ranks - 0.5) / max(len(ranks), 1)
        rate = self._rate(now.origin)
        return np.asarray(rate + min(rate, 1 - rate) * (2 * share - 1))

    def _known(self, moment: int) -> list[Cohort]:
        """The snapshots whose horizon had been watched, at least in part, by a moment."""
        return [
            cohort
            for cohort in self.cohorts
            if len(cohort.rows) and self._coverage(cohort, moment) >= _LEAST_COVERAGE
        ]

    def _coverage(self, cohort: Cohort, moment: int) -> float:
        return self.splits.coverage(cohort.origin, min(cohort.snapshot.end, moment))

    def _events(self, cohorts: Sequence[Cohort], moment: int) -> int:
        """Snapshots overlap, so each player is counted once."""
        rows = [cohort.rows[cohort.outcome(moment)] for cohort in cohorts]
        return len(np.unique(np.concatenate(rows))) if rows else 0

    def _ranking(self, cohort: Cohort, moment: int) -> Examples:
        # Signs of leaving show shortly before it, and near labels repeat each event less often.
        near = min(moment, cohort.origin + self.splits.lead)
        happened = cohort.outcome(near if self.question.of_rosters else moment)
        # Thirty who walk out together teach less than thirty who each decide alone.
        cluster = cohort.cases.cluster[cohort.rows]
        together = np.bincount(cluster, happened)[cluster] if self.question.of_rosters else 1
        weight = 1 / np.sqrt(np.where(happened, together, 1))
        rate = (weight[happened].sum() + 0.5) / (weight.sum() + 1)
        values = np.column_stack([cohort.values, np.full(len(weight), logit(rate), np.float32)])
        return Examples(values, happened, weight)

    def _levels(self, cohort: Cohort, weights: Floats, moment: int) -> Examples:
        """Outcomes count too that an outage or the history's end has cut short."""
        coverage, happened = self._coverage(cohort, moment), cohort.outcome(moment)
        # Departures come at an even pace, so one that was seen counts in full.
        weight = np.where(happened & self.question.of_rosters, 1, coverage)
        values = self._columns(cohort, weights, coverage)
        return Examples(values, happened, weight * self.weight(cohort, moment))

    def _columns(self, cohort: Cohort, weights: Floats, coverage: float) -> Floats:
        """The score, and what calibration corrects for.

        Ranking discounts those who leave together, and so overrates the risk in small guilds.
        Absences are fewer the longer the watch, and among the regulars whom a short log holds.
        """
        snapshot, scores = cohort.snapshot, cohort.values @ weights
        if self.question.of_rosters:
            small, active = (
                1 / snapshot.per_member(snapshot.size)[cohort.rows],
                snapshot.active[cohort.rows],
            )
            return np.column_stack([scores, small, small * active])
        behind = np.clip(snapshot.timeline.watched(snapshot.week) / WEEK, _LEAST_COVERAGE, 1)
        return np.column_stack([scores, np.tile(np.log([coverage, behind]), (len(scores), 1))])

    def _rate(self, moment: int) -> float:
        """The rate in the best-watched snapshot. With no snapshot at all it is one in ten."""
        events, cases = 1.0, 10.0
        if cohorts := self._known(moment):
            cohort = max(reversed(cohorts), key=lambda each: self._coverage(each, moment))
            watched = self._coverage(cohort, moment) if self.question.of_rosters else 1
            events += cohort.outcome(moment).sum()
            cases += len(cohort.rows) * watched
        return min(events / cases, 0.9)
