"""The game without seeds, as a method of `detect`."""

import numpy as np

from ..graph import Change, Graph
from ..luck import Luck
from ..partition import Partition
from .graphs import adjacency, degrees, rows, shared_neighbours
from .kernel import NONE, Network
from .layers import dampen
from .play import Game

_LONE_TIE = 0.5
"""What a tie without a common neighbour is worth, counted in common neighbours."""

_RESOLUTION = 3.0


class FormationGame:
    """Everyone starts alone, and joins, switches or stays until nobody can gain.

    The utility is the paper's neighbourhood similarity with the ties' weights: a tie is worth more
    for each common neighbour, and every guild-mate costs in proportion to both degrees. So a player
    whose few ties are all weak may stay alone. Players with the fewest ties move first.

    Each window is played afresh, since a game resumed from old groups merges them and never splits.
    """

    def __init__(self, graph: Graph, partition: Partition, *, timed: bool) -> None:
        self._graph, self._partition, self._timed = graph, partition, timed
        self.memory: list[int] = []

    def absorb(self, change: Change) -> None:
        """Nothing is kept between windows."""

    def relabel(self, change: Change, luck: Luck) -> bool:
        players = self._graph.tied()
        if not len(players):
            return True
        # Numbering only the tied keeps every sum the same when the world gains players.
        graph = adjacency(self._graph.ties(), self._graph.size)[players][:, players]
        degree = degrees(graph)
        pull = dampen(graph, timed=self._timed) * (_LONE_TIE + shared_neighbours(graph))
        mass = degree * np.sqrt(_RESOLUTION / graph.nnz)
        game = Game(Network(*rows(graph), pull / pull.mean(), mass))
        order = np.lexsort((luck.draw(players), degree)).astype(np.int32)
        outcome = game.play(np.full(len(players), NONE, np.int32), order, founding=True)
        self._partition.regroup(players, outcome.guilds)
        return outcome.converged
