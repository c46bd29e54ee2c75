"""The groups inside one community, judged by the ties among its members alone."""

import numpy as np

from ...model.ties import Unit
from ..compiled import Int32s
from ..scores import graph_modularity
from .graph import Rows
from .merging import merge
from .voting import ROOTS, LabelState, Scratch, totals

RANDOM_CONTRAST = 1.1
"""The best division of ties drawn at random reaches a `contrast` of 0.7 to this."""


class Subgraph:
    """Some players, numbered in their order, and the votes among them.

    Time together counts in full here, since a root would give crowds back the weight that their
    discount took.
    """

    def __init__(self, rows: Rows, unit: Unit, players: Int32s, scratch: Scratch) -> None:
        self._nodes = np.arange(len(players), dtype=np.int32)
        root = 1 if unit == "minutes" else ROOTS[unit]
        whole = LabelState(rows, root, scratch.votes, scratch.group, scratch.votes, scratch)
        induced, _ = whole.contract(players, self._nodes)
        self._ties = induced.ties()
        self.strength = np.zeros(len(players), np.int64)
        np.add.at(self.strength, self._ties.source, self._ties.weight)
        self._graph = induced._replace(strength=self.strength)
        self._total = max(int(self.strength.sum()), 1)

    def divide(self, start: Int32s | None = None) -> Int32s:
        """Groups of high modularity, reached from these labels or else from one a player."""
        label = (self._nodes if start is None else start).copy()
        for _ in range(2):
            graph = self._graph._replace(label=label, volume=totals(label, self.strength))
            graph.propagate(self._nodes, 1 / self._total)
            label = self.merged(label)
        return label

    def merged(self, label: Int32s) -> Int32s:
        """These groups after the mergers that raise modularity."""
        return merge(self._graph, self._nodes, label, 1 / self._total).community

    def contrast(self, label: Int32s) -> float:
        """A division's modularity, over about what the best division of random ties would reach.

        Modularity alone cannot tell, since any uneven graph has some. A player can gain about as
        much as their ties deviate from those expected, as a root of the sum of squares.
        """
        ties, share = self._ties, self.strength / self._total
        found, expected = ties.weight / self._total, share[ties.source] * share[ties.target]
        squares = np.bincount(ties.source, found * (found - 2 * expected), len(share))
        squares = squares + share**2 * ((share**2).sum() - share**2)
        deviation = float(np.sqrt(np.maximum(squares, 0)).sum())
        return graph_modularity(self._graph.rows, label) / deviation if deviation else 0.0
