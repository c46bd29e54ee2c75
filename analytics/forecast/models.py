"""The models: logistic regressions, because their scores split exactly into reasons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from ..compiled import Flags, Floats
from .signals import Signal

_ROWS = 6_000
"""Rows of either outcome beyond this many add time but little knowledge, and are thinned out."""

_FREE = 30.0
"""Scaling a column by this much frees its weight from the penalty."""


@dataclass(frozen=True, slots=True)
class Examples:
    values: Floats
    happened: Flags
    weight: Floats

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        """An even sample of the rows of each outcome, which weighs what they all do."""
        events = sum(int(part.happened.sum()) for part in parts)
        others = sum(len(part.happened) for part in parts) - events
        kept = []
        for turn, part in enumerate(parts):
            step = 1 + np.where(part.happened, events, others) // _ROWS
            rows = np.arange(turn, turn + len(step)) % step == 0
            kept.append((part.values[rows], part.happened[rows], (part.weight * step)[rows]))
        return cls(*(np.concatenate(column) for column in zip(*kept, strict=True)))


def fit_weights(examples: Examples, signals: Sequence[Signal], variance: float) -> Floats:
    """A weight for each signal. A last column of the examples holds their log-odds on average.

    Weights of standardised signals have a normal prior of this variance. A signal whose weight
    comes out against its `effect` is dropped and the rest are fitted again. That guards against
    the noise of a short history, and no reason is ever given backwards.
    """
    spread = examples.values.std(axis=0)
    used = spread > 1e-9
    used[-1] = True
    scale = 1 / np.where(spread > 1e-9, spread, 1)
    scale[-1] = _FREE
    values = (examples.values - examples.values.mean(axis=0)) * scale
    effects = np.array([*(signal.meaning.effect for signal in signals), 0])
    while True:
        weights = np.zeros(len(used))
        weights[used] = _fit(values[:, used], examples, variance).coef_[0]
        backwards = weights * effects < 0
        if not backwards.any():
            return np.asarray((weights * scale)[:-1])
        used &= ~backwards


@dataclass(frozen=True, slots=True)
class Calibration:
    """Turns scores into chances (Platt scaling)."""

    slopes: Floats
    intercept: float

    @classmethod
    def fit(cls, examples: Examples) -> "Calibration":
        """The first column is the score. The others are what ranking gets wrong."""
        model = _fit(examples.values, examples, variance=4.0)
        slope, *others = model.coef_[0].tolist()
        return cls(np.array([max(slope, 0.1), *others]), float(model.intercept_[0]))

    def log_odds(self, values: Floats) -> Floats:
        return np.asarray(self.intercept + values @ self.slopes)


def fit_shift(forecasts: Sequence[tuple[Floats, Flags, float]], prior_events: float) -> float:
    """What to add to the log-odds of some chances, so that they sum to the events that followed.

    Each forecast has its chances, its outcomes and a weight. Few events shift little.
    """

    def excess(shift: float) -> float:
        return prior_events * shift + sum(
            weight * (expit(logit(chance) + shift).sum() - happened.sum())
            for chance, happened, weight in forecasts
        )

    limit = 1 + sum(weight * len(chance) for chance, _, weight in forecasts) / prior_events
    return float(brentq(excess, -limit, limit))


def _fit(values: Floats, examples: Examples, variance: float) -> LogisticRegression:
    """Weighing every row by the prior's variance is the same as weakening the penalty by it."""
    model = LogisticRegression(solver="newton-cholesky", tol=1e-3)
    return model.fit(values, examples.happened, sample_weight=examples.weight * variance)
