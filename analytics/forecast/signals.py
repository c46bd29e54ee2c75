"""Signals: the features of a model, each able to say what it means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .timeline import Floats, Ints

Effect = Literal[-1, 0, 1]

RAISES: Effect = 1
LOWERS: Effect = -1
EITHER: Effect = 0

ACTIVITY, GUILD, TIES, COMMUNITY = FAMILIES = ("activity", "guild", "ties", "community")
"""What a signal is drawn from: a player's own play, rosters, contacts or communities."""

_REASONS = 3


@dataclass(frozen=True, slots=True)
class Signal:
    """A value for each row, and the way in which it may move a chance.

    `high` and `low` describe a value above or below the usual. In them, `{}` stands for the row's
    `figure` (by default its value) and `{activity}` for the activity. Empty text says nothing.
    """

    name: str
    family: str
    effect: Effect
    values: Floats
    high: str
    low: str = ""
    figure: NDArray[Any] | None = None
    activity: str = ""

    def __getitem__(self, rows: Ints) -> "Signal":
        figure = None if self.figure is None else self.figure[rows]
        return replace(self, values=self.values[rows], figure=figure)

    @property
    def column(self) -> str:
        return f"{self.name}_{self.activity}" if self.activity else self.name

    def say(self, row: int, high: bool) -> str:
        figure = (self.values if self.figure is None else self.figure)[row]
        return (self.high if high else self.low).format(figure, activity=self.activity)


def as_matrix(signals: Sequence[Signal]) -> Floats:
    return np.column_stack([signal.values for signal in signals])


def reasons(signals: Sequence[Signal], shares: Floats, high: NDArray[np.bool_]) -> list[str]:
    """For each row, the signals with the greatest positive `shares` of its score, in words."""
    has_words = np.where(high, [bool(s.high) for s in signals], [bool(s.low) for s in signals])
    shares = np.where(has_words, shares, 0)
    ranked = np.argsort(-shares, axis=1, kind="stable")[:, : _REASONS + 1]
    texts = []
    for row, columns in enumerate(ranked.tolist()):
        least = shares[row, columns[0]] / 5
        said = (signals[c].say(row, high[row, c]) for c in columns if shares[row, c] > least)
        texts.append("; ".join(list(dict.fromkeys(said))[:_REASONS]) or "nothing stands out")
    return texts
