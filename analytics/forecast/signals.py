"""Signals: the features of a model, each able to say what it means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiled import Floats, Int64s
from .meanings import MEANINGS, TOPICS, Meaning

NO_REASON = "nothing stands out"

_REASONS = 3


@dataclass(frozen=True, slots=True)
class Signal:
    """A value for each row. `figure` is what a reason quotes, if that is not the value itself."""

    name: str
    values: Floats
    figure: NDArray[Any] | None = None
    activity: str = ""

    def __getitem__(self, rows: Int64s) -> "Signal":
        figure = None if self.figure is None else self.figure[rows]
        return replace(self, values=self.values[rows], figure=figure)

    @property
    def meaning(self) -> Meaning:
        return MEANINGS[self.name]

    @property
    def column(self) -> str:
        return f"{self.name}_{self.activity}" if self.activity else self.name

    def say(self, rows: Int64s, high: bool) -> str | list[str]:
        words = (self.meaning.high if high else self.meaning.low).format
        if words(0, activity="") == words(1, activity=""):
            return words(activity=self.activity)
        figures = (self.values if self.figure is None else self.figure)[rows]
        return [words(figure, activity=self.activity) for figure in figures.tolist()]


def as_matrix(signals: Sequence[Signal]) -> Floats:
    return np.column_stack([signal.values for signal in signals])


def reasons(
    signals: Sequence[Signal], shares: Floats, high: NDArray[np.bool_], ways: Sequence[str]
) -> list[str]:
    """For each row, the signals with the greatest positive `shares` of its score, in words.

    Each follows its row's entry in `ways`, which says in which direction it moved the answer.
    """
    meanings = [signal.meaning for signal in signals]
    has_words = np.where(high, [m.high != "" for m in meanings], [m.low != "" for m in meanings])
    shares = np.where(has_words, shares, 0)
    _, topic = np.unique([TOPICS.get(x.name, x.name) for x in signals], return_inverse=True)
    least, everyone = shares.max(axis=1) / 5, np.arange(len(shares))
    texts, openings = np.full(len(shares), "", object), "; " + np.array(ways, object)
    for _ in range(_REASONS):
        best = shares.argmax(axis=1)
        said = np.flatnonzero(shares[everyone, best] > least)
        cases = 2 * best[said] + high[said, best[said]]
        for case in np.unique(cases).tolist():
            rows = said[cases == case]
            words = signals[case // 2].say(rows, high=case % 2)
            texts[rows] += openings[rows] + np.array(words, object)
        shares[topic == topic[best, None]] = -np.inf
    return [text[2:] or NO_REASON for text in texts]
