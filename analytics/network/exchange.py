"""Ties to and from SciPy and NetworkX. Outside, one message or one minute together weighs 1."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from ...model.errors import InputError
from ...model.ties import UNIT, Ties


def to_sparse(ties: Ties, size: int) -> "sparse.csr_array[np.float64]":
    """A symmetric matrix with sorted rows. Repeats are summed; loops and zeros are left out."""
    ties = ties[ties.source != ties.target]
    ends = np.concatenate([ties.source, ties.target]), np.concatenate([ties.target, ties.source])
    matrix = sparse.csr_array((np.tile(ties.weight, 2), ends), shape=(size, size))
    matrix.eliminate_zeros()
    return sparse.csr_array((matrix.data / UNIT, matrix.indices, matrix.indptr), (size, size))


def from_sparse(matrix: "sparse.csr_array[np.float64]") -> Ties:
    """The inverse of `to_sparse`: each tie once, in order."""
    upper = sparse.triu(matrix, k=1, format="coo")
    weight = np.rint(upper.data * UNIT).astype(np.int64)
    return Ties(upper.row.astype(np.int32), upper.col.astype(np.int32), weight)


def to_networkx(ties: Ties, players: Sequence[str]) -> "nx.Graph[str]":
    """A graph of the players who have a tie, with the edge attribute `weight`."""
    ties = from_sparse(to_sparse(ties, len(players)))
    names = np.asarray(players, dtype=object)
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(names[np.union1d(ties.source, ties.target)])
    graph.add_weighted_edges_from(
        zip(names[ties.source], names[ties.target], (ties.weight / UNIT).tolist(), strict=True)
    )
    return graph


def from_networkx(
    graph: "nx.Graph[Any]", nodes: Sequence[Hashable], weight: str | None = "weight"
) -> Ties:
    """The edges, between indices into `nodes`. Direction is ignored and parallel edges add up.

    Only the ratios of weights are kept, since they may be on any scale: the median becomes `UNIT`,
    unless the heaviest would then overflow a sum. An edge without the attribute weighs 1.
    """
    index = {node: number for number, node in enumerate(nodes)}
    rows = []
    for source, target, data in graph.edges(data=True):
        value = 1 if weight is None else data.get(weight, 1)
        if not (isinstance(value, Real) and 0 <= float(value) < np.inf):
            raise InputError(
                f"The edge {source!r} - {target!r} has {weight} {value!r}, but weights must be "
                "finite numbers, zero or more. Pass weight=None to ignore them."
            )
        if value and source != target:
            rows.append((index[source], index[target], float(value)))
    if not rows:
        return Ties.join([])
    sources, targets, values = np.array(rows).T
    typical = max(float(np.median(values)), values.max() / 1e9)
    scaled = np.maximum(np.rint(values / typical * UNIT), 1)
    return Ties(sources.astype(np.int32), targets.astype(np.int32), scaled.astype(np.int64))
