"""The shape of one undirected network: its pieces, its distances and its triangles.

Every function takes a symmetric sparse matrix and ignores its weights.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, depth_first_order, dijkstra

from ..network.adjacency import Adjacency, degrees

SAMPLE = 512
"""Mean path and clustering are exact up to this many players, and use a sample of it above."""

_BATCH = 64  # the bits of a machine word


def components(graph: Adjacency) -> tuple[int, NDArray[np.intp]]:
    """The number of connected pieces, and the players of the largest."""
    # In a symmetric matrix the strong components are the ordinary ones, and need no transpose.
    count, piece = connected_components(graph, connection="strong")
    return count, np.flatnonzero(piece == np.bincount(piece, minlength=1).argmax())


def sample(players: NDArray[np.intp], seed: int) -> NDArray[np.intp]:
    if len(players) <= SAMPLE:
        return players
    return np.random.default_rng(seed).choice(players, SAMPLE, replace=False)


def mean_path(connected: Adjacency, seed: int) -> float:
    """The mean number of ties on the shortest path between two players of a connected network."""
    players = connected.shape[0]
    if players < 2:
        return float("nan")
    sources = sample(np.arange(players), seed)
    if dijkstra(connected, indices=[0], unweighted=True).max() > _BATCH:
        # In a network this deep, rounds over all ties cost more than separate searches do.
        total = sum(dijkstra(connected, indices=[one], unweighted=True).sum() for one in sources)
    else:
        batches = np.split(sources, range(_BATCH, len(sources), _BATCH))
        total = sum(_total_distance(connected, batch) for batch in batches)
    return float(total / (len(sources) * (players - 1)))


def _total_distance(connected: Adjacency, sources: NDArray[np.intp]) -> int:
    """Breadth-first searches from up to 64 players at once, one to a bit.

    Then et al., "The More the Merrier: Efficient Multi-Source Graph Traversal", 2014.
    """
    reached = np.zeros(connected.shape[0], np.uint64)
    reached[sources] = np.uint64(1) << np.arange(len(sources), dtype=np.uint64)
    total = 0
    # A pair at distance d is counted in each of the d rounds that it stays unreached.
    while unreached := len(sources) * len(reached) - int(np.bitwise_count(reached).sum()):
        total += unreached
        reached |= np.bitwise_or.reduceat(reached.take(connected.indices), connected.indptr[:-1])
    return total


def local_clustering(graph: Adjacency, players: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each of these players, the share of pairs of their contacts who are tied themselves.

    It is 0 for a player with fewer than two contacts (Watts and Strogatz, 1998).
    """
    plain = csr_array((np.ones(graph.nnz, np.int32), graph.indices, graph.indptr), graph.shape)
    closed = np.zeros(len(players))
    for first in range(0, len(players), _BATCH):  # two steps from a hub reach nearly everyone
        rows = plain[players[first : first + _BATCH]]
        closed[first : first + _BATCH] = (rows @ plain).multiply(rows).sum(axis=1)
    contacts = degrees(graph)[players]
    closed /= np.maximum(contacts * (contacts - 1), 1)
    return closed


def cut_off(connected: Adjacency) -> NDArray[np.int64]:
    """For each player, how many others fall away from the largest piece if only they leave.

    A branch of a depth-first tree hangs on its parent if none of its ties reaches higher
    (Hopcroft and Tarjan, 1973).
    """
    players = connected.shape[0]
    order, parents = depth_first_order(connected, 0)
    visit = np.argsort(order)
    highest = np.minimum.reduceat(visit[connected.indices], connected.indptr[:-1])
    branch = np.ones(players, np.int64)
    hanging = np.zeros(players, np.int64)
    largest_hanging = np.zeros(players, np.int64)
    for child in order[:0:-1]:
        parent = parents[child]
        branch[parent] += branch[child]
        highest[parent] = min(highest[parent], highest[child])
        if highest[child] >= visit[parent]:
            hanging[parent] += branch[child]
            largest_hanging[parent] = max(largest_hanging[parent], branch[child])
    others = players - 1
    return others - np.maximum(others - hanging, largest_hanging)
