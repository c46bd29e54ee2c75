"""Ties as symmetric sparse arrays, the form in which the game takes them."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from ...model.ties import UNIT, Ties
from ..compiled import Int32s, Int64s
from .kernel import Floats, count_shared

Adjacency: TypeAlias = "sparse.csr_array[np.float64]"
"""Symmetric, with sorted rows, no zeros and no diagonal."""


def adjacency(ties: Ties, players: int) -> Adjacency:
    """Weights in messages or minutes. They are summed as integers, so row order has no effect."""
    ties = ties[ties.source != ties.target]
    one_way = sparse.csr_array((ties.weight, (ties.source, ties.target)), shape=(players, players))
    both = sparse.csr_array(one_way + one_way.T)
    return reweigh(both, both.data / UNIT)


def reweigh(
    graph: "sparse.csr_array[np.float64] | sparse.csr_array[np.int64]", weight: Floats
) -> Adjacency:
    """The same ties with other weights."""
    return sparse.csr_array((weight, graph.indices, graph.indptr), shape=graph.shape)


def degrees(graph: Adjacency) -> Int64s:
    return np.diff(graph.indptr).astype(np.int64)


def owners(graph: Adjacency) -> Int32s:
    """The player in whose row each entry lies."""
    return np.repeat(np.arange(graph.shape[0], dtype=np.int32), degrees(graph))


def rows(graph: Adjacency) -> tuple[Int64s, Int32s]:
    """Where each row starts and whom it holds, in the types that the kernels are compiled for."""
    return graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False)


def shared_neighbours(graph: Adjacency) -> Int32s:
    """For each entry, how many players are tied to both of its ends."""
    start, neighbour = rows(graph)
    shared = np.empty(graph.nnz, np.int32)
    count_shared(start, neighbour, shared, np.zeros(graph.shape[0], np.bool_), start.copy())
    return shared
