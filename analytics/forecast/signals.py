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

    def say(self, row: int, high: bool) -> str:
        figure = (self.values if self.figure is None else self.figure)[row]
        words = self.meaning.high if high else self.meaning.low
        return words.format(figure, activity=self.activity)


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
    topics = [TOPICS.get(signal.name, signal.name) for signal in signals]
    ranked = np.argsort(-shares, axis=1, kind="stable")[:, : 2 * _REASONS]
    texts = []
    for row, columns in enumerate(ranked.tolist()):
        least = shares[row, columns[0]] / 5
        strongest: dict[str, int] = {}
        for column in columns:
            if shares[row, column] > least and len(strongest) < _REASONS:
                strongest.setdefault(topics[column], column)
        said = (
            ways[row] + signals[column].say(row, high[row, column]) for column in strongest.values()
        )
        texts.append("; ".join(said) or NO_REASON)
    return texts
