"""Choosing each guild's known members, by centralities that suit large and disconnected graphs."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from ...model.errors import UsageError
from ...model.jit import kernel
from ...model.ties import NONE
from ..compiled import Floats, Int32s, Int64s
from ..network.adjacency import Adjacency, degrees, rank_within, rows, unweighted

CENTRALITIES = ("degree", "betweenness", "eigenvector", "random")

_WORK = 200_000_000
"""Tie ends that the searches for betweenness may read, unless `_LEAST_SOURCES` need more."""

_LEAST_SOURCES = 64
_ITERATIONS = 500


def centrality_scores(graph: Adjacency, centrality: str, seed: int) -> Floats:
    """A score for each player, the higher the more central. Those without a tie come last."""
    if centrality not in CENTRALITIES:
        raise UsageError(
            f"--centrality must be one of {', '.join(CENTRALITIES)}, not {centrality!r}."
        )
    degree = degrees(graph)
    score = np.zeros(len(degree))
    if centrality == "degree":
        score += degree
    elif centrality == "betweenness":
        score = betweenness(graph, np.random.default_rng(seed % 2**64))
    elif centrality == "eigenvector":
        score = eigenvector(graph)
    return np.where(degree > 0, score, -1.0)


def choose_seeds(roster: Int32s, scores: Floats, known: int, seed: int) -> Int32s:
    """The roster with only each guild's `known` highest members left. Draws go at random."""
    if known < 0:
        raise UsageError(f"--known must be 0 or more, not {known}.")
    random = np.random.default_rng(seed % 2**64).random(len(roster))
    return np.where(rank_within(roster, -scores, random) < known, roster, NONE).astype(np.int32)


def betweenness(graph: Adjacency, rng: np.random.Generator) -> Floats:
    """Shortest paths through each player, by Brandes's algorithm.

    A component with more players than `_WORK` allows sources is searched from a random sample,
    which gives an unbiased estimate. Smaller ones are exact.
    """
    players = graph.shape[0]
    sources = max(_LEAST_SOURCES, _WORK // max(graph.nnz, 1))
    component = connected_components(graph, directed=False)[1]
    size = np.bincount(component)[component]
    chosen = np.flatnonzero(rank_within(component, rng.random(players)) < sources)
    paths, dependency, score = np.zeros((3, players))
    search = np.empty(players, np.int32), np.full(players, -1, np.int32), paths, dependency
    _accumulate(*rows(graph), chosen.astype(np.int32), search, score)
    estimate: Floats = score / 2 * size / np.minimum(size, sources)
    return estimate


def eigenvector(graph: Adjacency) -> Floats:
    """Each component's leading eigenvector, with a length of that component's share of players.

    The whole graph's eigenvector would be zero outside one component. Iterating on A + I also
    converges where a component is bipartite.
    """
    plain = unweighted(graph)
    component = connected_components(graph, directed=False)[1]
    vector = np.ones(graph.shape[0])
    for _ in range(_ITERATIONS):
        previous, vector = vector, plain @ vector + vector
        vector /= np.sqrt(np.bincount(component, vector**2))[component]
        if np.abs(vector - previous).max(initial=0) < 1e-9:
            break
    scaled: Floats = vector * np.bincount(component)[component] / len(component)
    return scaled


_Search = tuple[Int32s, Int32s, Floats, Floats]


@kernel
def _accumulate(
    start: Int64s, neighbour: Int32s, sources: Int32s, search: _Search, score: Floats
) -> None:
    queue, depth, paths, dependency = search
    for source in sources:
        queue[0], depth[source], paths[source] = source, 0, 1.0
        head, tail = 0, 1
        while head < tail:
            player = queue[head]
            head += 1
            for tie in range(start[player], start[player + 1]):
                other = neighbour[tie]
                if depth[other] < 0:
                    queue[tail], depth[other], paths[other] = other, depth[player] + 1, 0.0
                    tail += 1
                if depth[other] > depth[player]:
                    paths[other] += paths[player]
        for index in range(tail - 1, 0, -1):
            player, onward = queue[index], 0.0
            for tie in range(start[player], start[player + 1]):
                other = neighbour[tie]
                if depth[other] > depth[player]:
                    onward += (1 + dependency[other]) / paths[other]
            dependency[player] = paths[player] * onward
            score[player] += dependency[player]
        for index in range(tail):
            depth[queue[index]] = -1
