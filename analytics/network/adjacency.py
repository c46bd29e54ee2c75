"""Ties as sparse matrices, in which one interaction or one minute together weighs 1."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from ...model.jit import kernel
from ...model.ties import UNIT, Ties
from ..compiled import Flags, Floats, Int32s, Int64s

Adjacency: TypeAlias = "csr_array[np.float64, tuple[int, int]]"
"""With sorted rows, no zeros and no diagonal. Symmetric unless it is said to be directed."""


def adjacency(ties: Ties, players: int, *, directed: bool = False) -> Adjacency:
    """Repeated pairs are summed as integers, so the order of ties has no effect."""
    ties = ties[(ties.source != ties.target) & (ties.weight != 0)]
    entries = coo_array((ties.weight, (ties.source, ties.target)), shape=(players, players))
    # The way through columns puts each row in order by counting, twice as fast as sorting it.
    entries.has_canonical_format = True
    summed = csr_array(entries.tocsc())
    summed.sum_duplicates()
    if not directed:
        summed = csr_array(summed + summed.T)
    return csr_array((summed.data / UNIT, summed.indices, summed.indptr), shape=summed.shape)


def pairs(graph: Adjacency) -> Ties:
    """The inverse of `adjacency`: each tied pair once, in order."""
    weight = np.rint(graph.data * UNIT).astype(np.int64)
    ties = Ties(owners(graph), graph.indices.astype(np.int32), weight)
    return ties[ties.source < ties.target]


def reweigh(graph: Adjacency, weight: Floats) -> Adjacency:
    """The same ties with other weights."""
    return csr_array((weight, graph.indices, graph.indptr), shape=graph.shape)


def unweighted(graph: Adjacency) -> Adjacency:
    return reweigh(graph, np.ones(graph.nnz))


def among(graph: Adjacency, players: NDArray[np.integer]) -> Adjacency:
    """The ties of just these players, renumbered in their order."""
    return graph[players][:, players]


def degrees(graph: Adjacency) -> Int64s:
    return np.diff(graph.indptr).astype(np.int64)


def owners(graph: Adjacency) -> Int32s:
    """The player in whose row each entry lies."""
    return np.repeat(np.arange(graph.shape[0], dtype=np.int32), degrees(graph))


def rows(graph: Adjacency) -> tuple[Int64s, Int32s]:
    """Where each row starts and whom it holds, in the types that the kernels are compiled for."""
    return graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False)


def look_up(table: csr_array, rows: NDArray[np.integer], columns: NDArray[np.integer]) -> Floats:
    """The entry of each row and column, or zero."""
    if not len(rows):
        return np.zeros(0)
    table = csr_array(table)
    table.sort_indices()
    return np.asarray(table[rows, columns])


def rank_within(groups: NDArray[np.integer], *keys: Floats | Int64s) -> Int64s:
    """Each item's place in its group, from zero, ascending by the first key and then the next."""
    order = np.lexsort((*reversed(keys), groups))
    rank = np.empty(len(groups), np.int64)
    rank[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return rank


def shared_neighbours(graph: Adjacency) -> Int32s:
    """For each entry, how many players are tied to both of its ends."""
    start, neighbour = rows(graph)
    shared = np.empty(graph.nnz, np.int32)
    _count_shared(start, neighbour, shared, np.zeros(graph.shape[0], np.bool_), start.copy())
    return shared


@kernel
def _count_shared(
    start: Int64s, neighbour: Int32s, shared: Int32s, marked: Flags, mirror: Int64s
) -> None:
    """Count each tie's common neighbours. Rows must be sorted, and `mirror` a copy of `start`.

    Only the shorter row of a tie is read, so a hub costs no more than its contacts do.
    """
    for player in range(len(marked)):
        first, last = start[player], start[player + 1]
        for tie in range(first, last):
            marked[neighbour[tie]] = True
        for tie in range(first, last):
            other = neighbour[tie]
            lead = (last - first) - (start[other + 1] - start[other])
            if lead > 0 or (lead == 0 and player < other):
                count = 0
                for onward in range(start[other], start[other + 1]):
                    count += marked[neighbour[onward]]
                shared[tie] = shared[mirror[other]] = count
            mirror[other] += 1
        for tie in range(first, last):
            marked[neighbour[tie]] = False
