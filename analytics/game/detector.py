"""The game without seeds, as a method of `detect`."""

import math

import numpy as np

from ...model.ties import NONE
from ..communities.graph import Change, Graph
from ..communities.partition import Partition
from ..communities.resolution import COARSE, fitted_resolution
from ..communities.rng import PlayerRng
from ..network.adjacency import adjacency, among, degrees, owners, rows, shared_neighbours
from .inputs import dampen
from .kernel import Affinity
from .play import Game, Outcome

_LONE_TIE = 0.5
"""What a tie without a common neighbour is worth, counted in common neighbours."""

_FINE = 3.0
"""The highest resolution ever used."""


class FormationGame:
    """Everyone starts alone, and joins, switches or stays until nobody can gain.

    The utility is the paper's neighbourhood similarity with the ties' weights: a tie is worth more
    for each common neighbour, and every guild-mate costs in proportion to both degrees. So a player
    whose few ties are all weak may stay alone. Players with the fewest ties move first. A quick
    game at a coarse resolution shows how many groups to expect, and that sets the cost.

    Each window is played afresh, since a game resumed from old groups merges them and never splits.
    """

    def __init__(self, graph: Graph, partition: Partition, *, timed: bool) -> None:
        self._graph, self._partition, self._timed = graph, partition, timed
        self.state: list[int] = []

    def apply_change(self, change: Change) -> None:
        """Nothing is kept between windows."""

    def relabel(self, change: Change, rng: PlayerRng) -> bool:
        players = self._graph.tied()
        if not len(players):
            return True
        # Numbering only the tied keeps every sum the same when the world gains players.
        graph = among(adjacency(self._graph.ties(), self._graph.size), players)
        degree = degrees(graph)
        pull = dampen(graph, timed=self._timed) * (_LONE_TIE + shared_neighbours(graph))
        pull /= pull.mean()
        order = np.lexsort((rng.draw(players), degree)).astype(np.int32)

        def play(resolution: float, *, thorough: bool) -> Outcome:
            game = Game(Affinity(*rows(graph), pull, degree * np.sqrt(resolution / graph.nnz)))
            alone = np.full(len(players), NONE, np.int32)
            return game.play(alone, order, founding=True, thorough=thorough)

        draft = play(COARSE, thorough=False).guilds
        inside = float(np.mean(draft[owners(graph)] == draft[graph.indices]))
        expected = math.fsum((np.bincount(draft, degree) / graph.nnz) ** 2)
        outcome = play(fitted_resolution(inside, expected, at_most=_FINE), thorough=True)
        self._partition.regroup(players, outcome.guilds)
        return outcome.converged
