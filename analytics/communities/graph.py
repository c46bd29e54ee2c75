"""A weighted graph that takes changes in place."""

from typing import NamedTuple

import numpy as np

from ...model.jit import helper, kernel
from ...model.ties import Ties
from ..compiled import Int32s, Int64s, distinct, prefetch

_CACHED_LABELS = 500_000


class Rows(NamedTuple):
    """Player `p`'s ties lie at `start[p] : start[p] + degree[p]` of `neighbour` and `weight`."""

    start: Int64s
    degree: Int32s
    neighbour: Int32s
    weight: Int64s


class Change(NamedTuple):
    """The pairs whose weight changed, each once and in order. Weight zero means no tie."""

    source: Int32s
    target: Int32s
    before: Int64s
    after: Int64s
    players: Int32s
    """Both ends of every pair, ascending."""


class Graph:
    """Undirected ties among a fixed number of players.

    Every row is sorted, so what a kernel sees depends on the ties alone and not on how they came.
    Rows have spare capacity. One that outgrows it moves to the end of the pool, and a full pool is
    packed into a new one.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.rows = empty_rows(np.zeros(size, np.int32), 0)
        self._capacity = np.zeros(size, np.int32)
        self._used = 0
        self._new_ties = np.zeros(size, np.int32)

    def apply(self, ties: Ties) -> Change:
        """Add these weights. A tie whose weight falls to zero is removed."""
        source, target, gain = self._net(ties)
        players = distinct(source, target)
        before = np.empty_like(gain)
        _look_up(self.rows, source, target, before, self._new_ties)
        needed = self.rows.degree[players] + self._new_ties[players]
        self._new_ties[players] = 0
        after = before + gain
        if (after < 0).any():
            raise ValueError("A change took more weight from a tie than it had.")
        self._reserve(players, needed)
        _write(self.rows, source, target, after)
        return Change(source, target, before, after, players)

    def tied(self) -> Int32s:
        """The players who have a tie, ascending."""
        return np.flatnonzero(self.rows.degree).astype(np.int32)

    def neighbours(self, players: Int32s) -> Int32s:
        """The rows of these players, end to end."""
        return self.rows.neighbour[self._positions(players)]

    def ties(self) -> Ties:
        """Every tie once, in order."""
        players = self.tied()
        at = self._positions(players)
        source = np.repeat(players, self.rows.degree[players])
        both_ways = Ties(source, self.rows.neighbour[at], self.rows.weight[at])
        return both_ways[both_ways.source < both_ways.target]

    def _positions(self, players: Int32s) -> Int64s:
        degree = self.rows.degree[players]
        offset = self.rows.start[players] - (np.cumsum(degree) - degree)
        positions: Int64s = np.repeat(offset, degree) + np.arange(degree.sum())
        return positions

    def _net(self, ties: Ties) -> tuple[Int32s, Int32s, Int64s]:
        """Each pair once, in order, without loops and without pairs whose weights cancel."""
        low = np.minimum(ties.source, ties.target).astype(np.int64)
        high = np.maximum(ties.source, ties.target)
        if len(ties) and (low.min() < 0 or high.max() >= self.size):
            raise ValueError("A tie names a player who is not in the graph.")
        pair = low << 32 | high
        order = np.argsort(pair)
        pair = pair[order]
        first = np.flatnonzero(np.diff(pair, prepend=-1))
        gain = np.add.reduceat(ties.weight[order], first, dtype=np.int64)
        pair = pair[first]
        source, target = (pair >> 32).astype(np.int32), pair.astype(np.int32)
        kept = (gain != 0) & (source != target)
        return source[kept], target[kept], gain[kept]

    def _reserve(self, players: Int32s, needed: Int32s) -> None:
        full = needed > self._capacity[players]
        moving, capacity = players[full], _with_slack(needed[full])
        rows = self.rows
        if self._used + capacity.sum() > len(rows.neighbour):
            self._capacity = _with_slack(rows.degree)
            self._capacity[players] = _with_slack(needed)
            moving, capacity = np.arange(self.size, dtype=np.int32), self._capacity
            rows = empty_rows(rows.degree, 2 * int(capacity.sum()) + self.size)
            self._used = 0
        _relocate(
            self.rows, rows, moving, self._used + np.cumsum(capacity, dtype=np.int64) - capacity
        )
        self._capacity[moving] = capacity
        self._used += int(capacity.sum())
        self.rows = rows


def empty_rows(degree: Int32s, pool: int) -> Rows:
    start = np.zeros(len(degree), np.int64)
    return Rows(start, degree, np.empty(pool, np.int32), np.empty(pool, np.int64))


def _with_slack(degree: Int32s) -> Int32s:
    return degree + (degree + 7) // 8


@helper
def prefetch_neighbours(rows: Rows, players: Int32s, turn: int) -> None:
    """Start loading the rows that a loop over `players` will soon need.

    In a large graph, waiting for memory would otherwise take most of the time.
    """
    if turn + 16 < len(players):
        prefetch(rows.start, players[turn + 16])
        prefetch(rows.degree, players[turn + 16])
        first = rows.start[players[turn + 8]]
        prefetch(rows.neighbour, first)
        prefetch(rows.neighbour, first + 16)


@helper
def prefetch_ties(rows: Rows, players: Int32s, turn: int) -> None:
    """`prefetch_neighbours` for a loop that reads weights too."""
    prefetch_neighbours(rows, players, turn)
    if turn + 16 < len(players):
        for offset in range(0, 32, 8):
            prefetch(rows.weight, rows.start[players[turn + 8]] + offset)


@helper
def prefetch_labels(rows: Rows, label: Int32s, players: Int32s, turn: int) -> None:
    """Start loading the labels of a coming player's neighbours, unless all fit in the cache."""
    if len(label) > _CACHED_LABELS and turn + 2 < len(players):
        first = rows.start[players[turn + 2]]
        for at in range(first, first + rows.degree[players[turn + 2]]):
            prefetch(label, rows.neighbour[at])


@helper
def _find(rows: Rows, player: int, other: int) -> int:
    """Where `other` is, or would go, in the player's row."""
    low = rows.start[player]
    high = low + rows.degree[player]
    while low < high:
        middle = (low + high) >> 1
        if rows.neighbour[middle] < other:
            low = middle + 1
        else:
            high = middle
    return int(low)


@kernel
def _look_up(rows: Rows, source: Int32s, target: Int32s, weight: Int64s, new_ties: Int32s) -> None:
    for pair in range(len(source)):
        prefetch_ties(rows, source, pair)
        player, other = source[pair], target[pair]
        at = _find(rows, player, other)
        if at < rows.start[player] + rows.degree[player] and rows.neighbour[at] == other:
            weight[pair] = rows.weight[at]
        else:
            weight[pair] = 0
            new_ties[player] += 1
            new_ties[other] += 1


@kernel
def _relocate(old: Rows, new: Rows, players: Int32s, starts: Int64s) -> None:
    for index in range(len(players)):
        player = players[index]
        for offset in range(old.degree[player]):
            new.neighbour[starts[index] + offset] = old.neighbour[old.start[player] + offset]
            new.weight[starts[index] + offset] = old.weight[old.start[player] + offset]
        new.start[player] = starts[index]


@helper
def _set(rows: Rows, player: int, other: int, weight: int) -> None:
    at = _find(rows, player, other)
    end = rows.start[player] + rows.degree[player]
    if weight == 0:
        for to in range(at, end - 1):
            rows.neighbour[to], rows.weight[to] = rows.neighbour[to + 1], rows.weight[to + 1]
        rows.degree[player] -= 1
        return
    if at == end or rows.neighbour[at] != other:
        for to in range(end, at, -1):
            rows.neighbour[to], rows.weight[to] = rows.neighbour[to - 1], rows.weight[to - 1]
        rows.degree[player] += 1
    rows.neighbour[at], rows.weight[at] = other, weight


@kernel
def _write(rows: Rows, source: Int32s, target: Int32s, weight: Int64s) -> None:
    for pair in range(len(source)):
        prefetch_ties(rows, source, pair)
        prefetch_ties(rows, target, pair)
        _set(rows, source[pair], target[pair], weight[pair])
        _set(rows, target[pair], source[pair], weight[pair])
