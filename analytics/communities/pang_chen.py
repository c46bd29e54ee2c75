"""The time-based incremental label propagation of Pang and Chen."""

import itertools
from typing import NamedTuple

import numpy as np

from ...model.jit import helper, kernel
from ...model.ties import Unit
from ..compiled import Flags, Hashes, Int32s, Int64s, unsigned
from . import blocks
from .graph import Change, Graph, Rows, prefetch_labels, prefetch_neighbours
from .partition import Partition
from .rng import PlayerRng

MAX_ROUNDS = 1000


class PangChen:
    """Each player takes the label that most neighbours have, and the newer label if they tie.

    The ends of every added, removed or reweighted tie get fresh labels. They and their neighbours
    are visited in random order, and then the neighbours of whoever changed, until nobody does. As
    in the paper, a neighbour is one vote whatever the tie weighs. From an empty graph this is the
    plain propagation of Raghavan, Albert and Kumara.

    The paper leaves open a tie between labels of one age. Here a player keeps their own label if
    it is among them, and else draws one. So each move raises the number of ties inside labels, or
    leaves that alone and raises the sum of labels' times. Both are bounded, and the run ends.

    Pang and Chen, "Community Analysis of Social Network in MMOG", 2010, section 4.
    """

    def __init__(
        self, graph: Graph, partition: Partition, unit: Unit, resolution: float | None
    ) -> None:
        self.state = [0]
        """The number of changes so far, which is the time of a fresh label."""
        self._graph, self._partition = graph, partition
        self._tallies = [_Tally.of(graph.size, partition.slots)]
        self._queued = np.zeros(graph.size, np.bool_)
        self._queue = np.empty(graph.size + 1, np.int32)

    def apply_change(self, change: Change) -> None:
        """Nothing here derives from the graph."""

    def relabel(self, change: Change, rng: PlayerRng) -> bool:
        rows, partition = self._graph.rows, self._partition
        self.state[0] += 1
        fresh = change.players[rows.degree[change.players] > 0]
        new_labels = partition.allocate(len(fresh))
        partition.label_data[new_labels] = self.state[0]
        partition.move(fresh, new_labels)
        labels = _Labels(rows, partition.label, partition.label_data, self.state[0])

        self._queued[fresh], self._queue[: len(fresh)], count = True, fresh, len(fresh)
        if self.state[0] > 1:  # At first, everyone is fresh.
            count = _queue_neighbours(rows, fresh, self._queued, self._queue)
        if count >= blocks.LEAST_PLAYERS:
            count = self._vote_in_blocks(labels, count, rng.fork(-1))
        for number in range(MAX_ROUNDS):
            if not count:
                return True
            order = self._queue[:count].copy()
            draws = rng.fork(number).draw(order)
            moves, count = _vote(labels, order, draws, self._tallies[0], self._queued, self._queue)
            partition.mark_moved(order[:moves])
        self._queued[self._queue[:count]] = False
        return not count

    def _vote_in_blocks(self, labels: "_Labels", count: int, rng: PlayerRng) -> int:
        """Take over the queue while it is long, and return its new length."""
        order, streams = self._queue[:count].copy(), itertools.count()
        while len(self._tallies) < blocks.THREADS:
            self._tallies.append(_Tally.of(self._graph.size, self._partition.slots))
        draws = rng

        def choose(thread: int, players: Int32s, chosen: Int32s, flags: Flags) -> None:
            _choose_all(labels, players, draws.draw(players), self._tallies[thread], chosen, flags)

        def move(players: Int32s, chosen: Int32s) -> None:
            nonlocal draws
            labels.label[players], draws = chosen, rng.fork(next(streams))

        self._queued[order] = False
        whole = count == np.count_nonzero(labels.rows.degree)
        _, left = blocks.rounds_in_blocks(order, labels.label, choose, move, whole)
        self._partition.mark_moved(
            np.flatnonzero(labels.label != self._partition.previous).astype(np.int32)
        )
        self._queued[left], self._queue[: len(left)] = True, left
        return len(left)


class _Labels(NamedTuple):
    rows: Rows
    label: Int32s
    time: Int64s
    """Of each label."""
    now: int


class _Tally(NamedTuple):
    """One thread's working space."""

    votes: Int32s
    held_by: Int32s
    """The labels of the last player's neighbours."""
    top_labels: Int32s

    @classmethod
    def of(cls, players: int, labels: int) -> "_Tally":
        return cls(np.zeros(labels, np.int32), *np.empty((2, players), np.int32))


@kernel
def _queue_neighbours(rows: Rows, players: Int32s, queued: Flags, queue: Int32s) -> int:
    """Add the neighbours of `players`, who head `queue` already. Return its new length."""
    count = len(players)
    for turn in range(len(players)):
        prefetch_neighbours(rows, players, turn)
        first = rows.start[players[turn]]
        for at in range(first, first + rows.degree[players[turn]]):
            other = rows.neighbour[at]
            queue[count] = other
            count += not queued[other]
            queued[other] = True
    return count


@helper
def _below(bits: np.uint64, limit: int) -> int:
    """A number from 0 up to `limit`, from 32 random bits."""
    return int(np.int64(bits & unsigned(0xFFFF_FFFF)) * limit >> 32)


@helper
def _keep_newest(labels: Int32s, count: int, time: Int64s) -> int:
    kept, newest = 0, -1
    for index in range(count):
        if time[labels[index]] > newest:
            kept, newest = 0, time[labels[index]]
        if time[labels[index]] == newest:
            labels[kept] = labels[index]
            kept += 1
    return kept


@helper
def _best_label(labels: _Labels, player: int, draw: np.uint64, tally: _Tally) -> int:
    """Lists grow by writing always and counting sometimes, since a branch on random labels is
    guessed wrong too often."""
    (rows, label, time, now), (votes, held_by, top_labels) = labels, tally
    own, first, degree = label[player], unsigned(rows.start[player]), rows.degree[player]
    agreeing = 0
    for index in range(unsigned(degree)):
        held = held_by[index] = label[unsigned(rows.neighbour[first + index])]
        agreeing += held == own
    if 2 * agreeing > degree:
        return int(own)

    most = tied = 0
    for index in range(unsigned(degree)):
        slot = unsigned(held_by[index])
        votes[slot] += 1
        most = max(most, votes[slot])
    for index in range(unsigned(degree)):
        slot = unsigned(held_by[index])
        top_labels[unsigned(tied)] = slot
        tied += votes[slot] == most
        votes[slot] = 0
    # A draw that hits a label of this window saves looking up the others' times.
    chosen = top_labels[_below(draw, tied)]
    if now > 1 and time[chosen] < now:
        tied = _keep_newest(top_labels, tied, time)
        chosen = top_labels[_below(draw >> unsigned(16), tied)]
    keeps = agreeing == most and (now == 1 or time[own] == time[chosen])
    return int(own if keeps else chosen)


@kernel
def _vote(
    labels: _Labels, order: Int32s, draws: Hashes, tally: _Tally, queued: Flags, queue: Int32s
) -> tuple[int, int]:
    """Shuffle and visit `order`. Leave who moved at its head and who is next in `queue`."""
    rows, label = labels.rows, labels.label
    for turn in range(len(order)):
        swap = _below(draws[turn] >> unsigned(32), turn + 1)
        order[turn], order[swap] = order[swap], order[turn]
        draws[turn], draws[swap] = draws[swap], draws[turn]

    moves = count = 0
    for turn in range(len(order)):
        prefetch_neighbours(rows, order, turn)
        player = order[turn]
        queued[player] = False
        chosen = _best_label(labels, player, draws[turn], tally)
        if chosen == label[player]:
            continue
        label[player], order[moves] = chosen, player
        moves += 1
        for index in range(unsigned(rows.degree[player])):
            other = unsigned(rows.neighbour[unsigned(rows.start[player]) + index])
            added = (tally.held_by[index] != chosen) & ~queued[other]
            queued[other] |= added
            queue[unsigned(count)] = other
            count += added
    return moves, count


@kernel
def _choose_all(
    labels: _Labels, players: Int32s, draws: Hashes, tally: _Tally, chosen: Int32s, flags: Flags
) -> None:
    rows = labels.rows
    for turn in range(len(players)):
        prefetch_neighbours(rows, players, turn)
        prefetch_labels(rows, labels.label, players, turn)
        player = players[turn]
        best = chosen[turn] = _best_label(labels, player, draws[turn] >> unsigned(16), tally)
        if len(flags) and best != labels.label[player]:
            for index in range(unsigned(rows.degree[player])):
                other = unsigned(rows.neighbour[unsigned(rows.start[player]) + index])
                flags[other] |= tally.held_by[index] != best
