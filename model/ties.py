"""Ties between numbered players: what the detectors take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

NONE = -1
"""The number of no player, guild or community."""

Unit = Literal["minutes", "interactions", "relative"]
"""What weights measure: time together, a count, or something of which only ratios matter."""

UNIT = 1000
"""The weight of one message, or of one minute together. Weights are integers so that sums are
exact in any order, and a tie that leaves a window cancels to zero."""


def common_unit(units: Iterable[Unit]) -> Unit:
    """The unit of several activities together."""
    first, *others = set(units)
    return "relative" if others else first


@dataclass(frozen=True, slots=True)
class Ties:
    """Weighted ties. A pair may repeat, either way round, and its weights add up.

    As a change to a graph, a negative weight takes away what an earlier change added.
    """

    source: NDArray[np.int32]
    target: NDArray[np.int32]
    weight: NDArray[np.int64]

    @classmethod
    def counted(cls, source: ArrayLike, target: ArrayLike, count: ArrayLike) -> "Ties":
        """From positive counts, of which even the least stays a tie."""
        weight = np.maximum(1, np.rint(np.asarray(count) * UNIT)).astype(np.int64)
        return cls(np.asarray(source, np.int32), np.asarray(target, np.int32), weight)

    @classmethod
    def join(cls, parts: Sequence["Ties"]) -> "Ties":
        return cls(
            np.concatenate([np.empty(0, np.int32), *(part.source for part in parts)]),
            np.concatenate([np.empty(0, np.int32), *(part.target for part in parts)]),
            np.concatenate([np.empty(0, np.int64), *(part.weight for part in parts)]),
        )

    def __len__(self) -> int:
        return len(self.weight)

    def __neg__(self) -> "Ties":
        return Ties(self.source, self.target, -self.weight)

    def __getitem__(self, rows: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "Ties":
        return Ties(self.source[rows], self.target[rows], self.weight[rows])
