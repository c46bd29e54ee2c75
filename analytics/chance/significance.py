"""One-sided p-values, and which of many to believe."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, gammaincc, pdtrc
from scipy.stats import false_discovery_control

from ...model.words import number
from ..compiled import Flags, Floats

FALSE_DISCOVERY_RATE = 0.05

_LEAST_SPREAD = 0.05
"""As a share of a sum's mean, so that a slight excess is never a finding."""


def discoveries(p_values: ArrayLike, tests: int = 0, rate: float = FALSE_DISCOVERY_RATE) -> Flags:
    """Those that pass Benjamini and Hochberg's procedure (1995).

    `tests` also counts the cases that were looked at but have no p-value here.
    """
    p = np.asarray(p_values, np.float64)
    if not len(p):
        return np.zeros(0, np.bool_)
    adjusted = false_discovery_control(p.clip(0, 1)) * max(tests / len(p), 1)
    return np.asarray(adjusted <= rate)


def p_at_least(count: ArrayLike, expected: ArrayLike) -> Floats:
    """The chance of a Poisson count this high."""
    count = np.asarray(count, np.int64)
    return np.where(count > 0, pdtrc(np.maximum(count - 1, 0), np.asarray(expected, np.float64)), 1)


def p_at_most(count: ArrayLike, trials: ArrayLike, share: ArrayLike) -> Floats:
    """The chance of a binomial count this low."""
    count, trials = np.asarray(count, np.int64), np.asarray(trials, np.int64)
    return np.asarray(bdtr(count, trials, np.asarray(share, np.float64)))


def p_sum_at_least(total: Floats, mean: Floats, variance: Floats) -> Floats:
    """The chance of a sum of positive terms this high, by the gamma law of the same moments."""
    mean = np.maximum(mean, 1e-9)
    scale = np.maximum(variance / mean, _LEAST_SPREAD**2 * mean)
    return np.asarray(gammaincc(mean / scale, total / scale))


def surprise(count: ArrayLike, expected: ArrayLike) -> Floats:
    """The Poisson log-likelihood ratio, which weighs both the excess and its size."""
    seen, mean = np.asarray(count, np.float64), np.asarray(expected, np.float64)
    return np.asarray(seen * np.log(seen / mean) - seen + mean)


def by_chance(expected: float) -> str:
    return f"chance would give {'under 1' if expected < 1 else 'about ' + number(expected)}"
