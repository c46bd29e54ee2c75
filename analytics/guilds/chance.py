"""Counts beside what chance would give."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, pdtrc

from ...model.words import number
from ..compiled import Flags, Floats

_FALSE_ALARM = 0.05
"""The chance that any of a set of tests passes on random data."""


def beyond_chance(count: ArrayLike, expected: ArrayLike, tests: int) -> Flags:
    """Where a Poisson count is too high for its mean, after Bonferroni's correction."""
    count = np.asarray(count, np.int64)
    tail = pdtrc(np.maximum(count - 1, 0), np.asarray(expected, np.float64))
    return np.asarray((count > 0) & (tail * max(tests, 1) < _FALSE_ALARM))


def too_few(count: ArrayLike, trials: ArrayLike, share: ArrayLike, tests: int = 1) -> Flags:
    """Where a binomial count is too low for its share, likewise."""
    tail = bdtr(np.asarray(count, np.int64), np.asarray(trials, np.int64), np.asarray(share))
    return np.asarray(tail * max(tests, 1) < _FALSE_ALARM)


def surprise(count: ArrayLike, expected: ArrayLike) -> Floats:
    """The Poisson log-likelihood ratio, which weighs both the excess and its size."""
    seen, mean = np.asarray(count, np.float64), np.asarray(expected, np.float64)
    return np.asarray(seen * np.log(seen / mean) - seen + mean)


def by_chance(expected: float) -> str:
    return f"chance would give {'under 1' if expected < 1 else 'about ' + number(expected)}"
