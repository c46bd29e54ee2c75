"""The models: logistic regressions, because their scores split exactly into reasons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from ..compiled import Flags, Floats
from .signals import Signal

_ROWS = 6_000
"""Rows of either outcome beyond this many add time but little knowledge, and are thinned out."""

_FREE = 30.0
"""Scaling a column by this much frees its weight from the penalty."""

_FLAT = 1e-9
"""The precision of the intercept's prior."""
_CLOSE_ENOUGH = 0.1
"""The squared length of a last step, in standard errors."""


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
            values = part.values[rows].astype(np.float64)
            kept.append((values, part.happened[rows], (part.weight * step)[rows]))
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
    weights = np.zeros(len(used))
    while True:
        weights[used], _ = fit_logistic(values[:, used], examples, variance, weights[used])
        backwards = weights * effects < 0
        if not backwards.any():
            return np.asarray((weights * scale)[:-1])
        used &= ~backwards
        weights[backwards] = 0


@dataclass(frozen=True, slots=True)
class Calibration:
    """Turns scores into chances (Platt scaling)."""

    slopes: Floats
    intercept: float

    @classmethod
    def fit(cls, examples: Examples) -> "Calibration":
        """The first column is the score. The others are what ranking gets wrong."""
        flat = np.zeros(examples.values.shape[1])
        (slope, *others), intercept = fit_logistic(examples.values, examples, 4.0, flat)
        return cls(np.array([max(slope, 0.1), *others]), intercept)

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


def fit_logistic(
    values: Floats, examples: Examples, variance: float, start: Floats
) -> tuple[Floats, float]:
    """The slopes, which have a normal prior of this variance, and the intercept.

    This is Newton's method. A forecast makes a hundred small fits, most of them from the last one's
    slopes, and scikit-learn's takes longer to import than all of these take.
    """
    values, weight = np.column_stack([values, np.ones(len(values))]), examples.weight
    precision = np.append(np.full(len(start), 1 / variance), _FLAT)

    def loss(slopes: Floats) -> float:
        odds = values @ slopes
        errors = np.logaddexp(0, odds) - examples.happened * odds
        return float(weight @ errors + precision @ slopes**2 / 2)

    slopes = np.append(start, logit(np.average(examples.happened, weights=weight)))
    least = loss(slopes)
    while True:
        chance = expit(values @ slopes)
        gradient = (weight * (chance - examples.happened)) @ values + precision * slopes
        scaled = values * np.sqrt(weight * chance * (1 - chance))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(precision), gradient)
        if not gradient @ step > _CLOSE_ENOUGH:
            return (slopes - step)[:-1], float((slopes - step)[-1])
        while (reached := loss(slopes - step)) > least:
            step /= 2
        slopes, least = slopes - step, reached
