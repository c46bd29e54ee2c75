"""The game without seeds, as a method of `detect`."""

import math

import numpy as np

from ...model.ties import NONE
from ..communities.graph import Change
from ..communities.partition import renumbered
from ..communities.propagation import Propagation
from ..communities.resolution import COARSE, fitted_resolution
from ..communities.rng import PlayerRng
from ..compiled import Flags, Int32s
from ..network.adjacency import (
    Adjacency,
    adjacency,
    among,
    degrees,
    owners,
    rows,
    shared_neighbours,
)
from .kernel import Affinity
from .play import Game, Outcome

_LONE_TIE = 0.5
"""What a tie without a common neighbour is worth, counted in common neighbours."""

_FINE = 3.0
"""The highest resolution ever fitted."""


class FormationGame(Propagation):
    """Players start alone, and join, switch or stay until nobody can gain.

    The utility is the paper's neighbourhood similarity with the ties' votes: a tie is worth more
    for each common neighbour, and every guild-mate costs in proportion to both degrees. So a player
    whose few ties are all weak may stay alone. Players with the fewest ties move first. A quick
    game at a coarse resolution shows how many groups to expect, and that sets the cost.

    A game resumed from old groups merges them and never splits, and one from scratch moves players
    whose ties are as they were. So, as in `Propagation`, only communities that have changed enough
    start again, and the fragments of a large group merge before the last game.
    """

    def relabel(self, change: Change, rng: PlayerRng) -> bool:
        players, partition = self._graph.tied(), self._partition
        if not len(players):
            return True
        # Numbering only the tied keeps every sum the same when the world gains players.
        graph = among(adjacency(self._graph.ties(), self._graph.size), players)
        degree = degrees(graph)
        pull = graph.data ** (1 / self._root) * (_LONE_TIE + shared_neighbours(graph))
        pull /= pull.mean()
        order = np.lexsort((rng.draw(players), degree)).astype(np.int32)

        def play(start: Int32s, free: Flags, resolution: float, *, last: bool = False) -> Outcome:
            game = Game(Affinity(*rows(graph), pull, degree * np.sqrt(resolution / graph.nnz)))
            return game.play(start, order[free[order]], founding=True, thorough=last)

        label, stale = partition.label[players], np.isin(players, self._stale_players(change))
        start = np.where(stale, NONE, renumbered(label))
        resolution = self._given or _fitted(graph, play(start, stale, COARSE).guilds)
        guilds = play(start, stale, resolution).guilds
        if stale.any():
            guilds[stale] = guilds.max() + 1 + self._merge(players[stale], guilds[stale]).community
            guilds = renumbered(guilds)
        resolution = self._given or min(resolution, _fitted(graph, guilds))
        near = stale | np.isin(players, self._may_move(change))
        outcome = play(guilds, near, resolution, last=True)

        # A community keeps its count of changes unless it started again.
        changed = np.zeros(len(players), np.int64)
        changed[guilds[~stale]] = partition.label_data[label[~stale]]
        partition.regroup(players, outcome.guilds)
        partition.label_data[partition.label[players]] = changed[outcome.guilds]
        return outcome.converged


def _fitted(graph: Adjacency, guilds: Int32s) -> float:
    inside = float(np.mean(guilds[owners(graph)] == guilds[graph.indices]))
    expected = math.fsum((np.bincount(guilds, degrees(graph)) / graph.nnz) ** 2)
    return fitted_resolution(inside, expected, at_most=_FINE)
