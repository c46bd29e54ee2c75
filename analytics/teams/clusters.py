"""Clustering sessions by the players that they share."""

from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ...model.jit import kernel
from ...model.ties import NONE
from ..compiled import Int32s, Int64s

Counts: TypeAlias = "csr_array[np.int64, tuple[int, int]]"
"""A row for each session or cluster, and in it how many of its sessions each player attended."""

_LINK = 0.2
"""The least cosine between a session and the one most like it, for the two to start a cluster."""

_JOIN = 0.55
"""The least cosine between a session and a cluster's other sessions. Three players of a team of
five reach it, and two do not."""

_MERGE = 0.65
"""The least cosine between two clusters that are one team. Teams that share half reach 0.5, and a
trio with a stand-in reaches two thirds."""

_ROUNDS = 8


def cluster_sessions(sessions: Counts) -> Int32s:
    """Each session's cluster, numbered from 0, or `NONE`.

    Clusters start small and pure. Then by turns similar ones merge, and each session goes to the
    cluster whose attendance is most like its players.
    """
    cluster = _linked(sessions, _LINK)
    for _ in range(_ROUNDS):
        before = cluster
        cluster = _recurring(np.append(_linked(tally(sessions, cluster), _MERGE), NONE)[cluster])
        cluster = _recurring(most_similar(sessions, tally(sessions, cluster), cluster, _JOIN))
        if np.array_equal(cluster, before):
            break
    return cluster


def tally(sessions: Counts, cluster: Int32s) -> Counts:
    """The sum of each cluster's sessions."""
    placed = np.flatnonzero(cluster != NONE)
    shape = cluster.max(initial=NONE) + 1, len(cluster)
    return csr_array((np.ones_like(placed), (cluster[placed], placed)), shape) @ sessions


def most_similar(rows: Counts, totals: Counts, own: Int32s, least: float) -> Int32s:
    """For each row, the row of `totals` at the greatest cosine from `least` up, or `NONE`.

    A row is first taken out of the total that it is part of, `own`. One shared player is no match.
    """
    by_player, best = csr_array(totals.T), np.empty(len(own), np.int32)
    dots, shared, met = np.zeros((3, totals.shape[0]), np.int64)
    squares: Int64s = (totals * totals).sum(axis=1)
    _most_similar(
        _arrays(rows),
        _arrays(by_player),
        squares,
        own.astype(np.int32),
        least,
        dots,
        shared,
        met,
        best,
    )
    return best


def _linked(rows: Counts, least: float) -> Int32s:
    """Number the groups that form if each row is linked to the one most like it."""
    count = rows.shape[0]
    nearest = most_similar(rows, rows, np.arange(count, dtype=np.int32), least)
    linked = np.flatnonzero(nearest != NONE)
    links = csr_array((np.ones(len(linked)), (linked, nearest[linked])), (count, count))
    return connected_components(links, directed=False)[1]


def _recurring(cluster: Int32s) -> Int32s:
    """The clusters of two sessions or more, numbered without gaps."""
    kept = np.bincount(cluster[cluster != NONE]) > 1
    numbers = np.where(kept, np.cumsum(kept) - 1, NONE)
    return np.append(numbers, NONE).astype(np.int32)[cluster]


def _arrays(matrix: Counts) -> tuple[Int64s, Int64s, Int64s]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data


@kernel
def _most_similar(
    rows: tuple[Int64s, Int64s, Int64s],
    by_player: tuple[Int64s, Int64s, Int64s],
    squares: Int64s,
    own: Int32s,
    least: float,
    dots: Int64s,
    shared: Int64s,
    met: Int64s,
    best: Int32s,
) -> None:
    start, player, count = rows
    first, total, total_count = by_player
    for row in range(len(best)):
        square = seen = 0
        for at in range(start[row], start[row + 1]):
            square += count[at] ** 2
            for entry in range(first[player[at]], first[player[at] + 1]):
                other = total[entry]
                rest = total_count[entry] - count[at] * (other == own[row])
                if rest:
                    if not shared[other]:
                        met[seen] = other
                        seen += 1
                    shared[other] += 1
                    dots[other] += count[at] * rest
        choice, highest = NONE, least
        for other in met[:seen]:
            rest = squares[other] - (2 * dots[other] + square) * (other == own[row])
            cosine = dots[other] / np.sqrt(float(square) * rest)
            if shared[other] > 1 and (cosine > highest or (cosine == highest and choice == NONE)):
                choice, highest = other, cosine
            dots[other] = shared[other] = 0
        best[row] = choice
