"""The time-based incremental label propagation of Pang and Chen."""

import numpy as np

from ..compiled import Flags, Hashes, Int32s, Int64s, helper, kernel, unsigned
from .graph import Change, Graph, Rows, look_ahead
from .partition import Partition
from .rng import Luck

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

    def __init__(self, graph: Graph, partition: Partition, *, timed: bool) -> None:
        self.memory = [0]
        """The number of changes so far, which is the time of a fresh label."""
        self._graph, self._partition = graph, partition
        self._votes = np.zeros(partition.slots, np.int32)
        self._due = np.zeros(graph.size, np.bool_)
        self._around = np.empty(graph.size, np.int32)
        self._leaders = np.empty(graph.size, np.int32)
        self._woken = np.empty(graph.size + 1, np.int32)

    def absorb(self, change: Change) -> None:
        """Nothing here derives from the graph."""

    def relabel(self, change: Change, luck: Luck) -> bool:
        rows, partition = self._graph.rows, self._partition
        self.memory[0] += 1
        fresh = change.players[rows.degree[change.players] > 0]
        labels = partition.open(len(fresh))
        partition.note[labels] = self.memory[0]
        partition.move(fresh, labels)

        self._due[fresh], self._woken[: len(fresh)], count = True, fresh, len(fresh)
        if self.memory[0] > 1:  # At first, everyone is fresh.
            count = _wake_around(rows, fresh, self._due, self._woken)
        for number in range(MAX_ROUNDS):
            if not count:
                return True
            order = self._woken[:count].copy()
            moves, count = _vote(
                rows,
                partition.label,
                partition.note,
                self.memory[0],
                order,
                luck.fork(number).draw(order),
                self._votes,
                self._around,
                self._leaders,
                self._due,
                self._woken,
            )
            partition.record(order[:moves])
        self._due[self._woken[:count]] = False
        return not count


@kernel
def _wake_around(rows: Rows, players: Int32s, due: Flags, woken: Int32s) -> int:
    """Add the neighbours of `players`, who head `woken` already. Return its new length."""
    count = len(players)
    for turn in range(len(players)):
        look_ahead(rows, players, turn)
        first = rows.start[players[turn]]
        for at in range(first, first + rows.degree[players[turn]]):
            other = rows.neighbour[at]
            woken[count] = other
            count += not due[other]
            due[other] = True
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


@kernel
def _vote(
    rows: Rows,
    label: Int32s,
    time: Int64s,
    now: int,
    order: Int32s,
    draws: Hashes,
    votes: Int32s,
    around: Int32s,
    leaders: Int32s,
    due: Flags,
    woken: Int32s,
) -> tuple[int, int]:
    """Shuffle and visit `order`. Leave who moved at its head and who is due next in `woken`.

    Returns both counts. Lists grow by writing always and counting sometimes, since a branch on
    random labels is guessed wrong too often.
    """
    for turn in range(len(order)):
        swap = _below(draws[turn] >> unsigned(32), turn + 1)
        order[turn], order[swap] = order[swap], order[turn]
        draws[turn], draws[swap] = draws[swap], draws[turn]
    moves = count = 0
    for turn in range(len(order)):
        look_ahead(rows, order, turn)
        player = order[turn]
        due[player] = False
        own, first, degree = label[player], unsigned(rows.start[player]), rows.degree[player]
        agreeing = 0
        for index in range(unsigned(degree)):
            held = around[index] = label[unsigned(rows.neighbour[first + index])]
            agreeing += held == own
        if 2 * agreeing > degree:
            continue

        most = tied = 0
        for index in range(unsigned(degree)):
            slot = unsigned(around[index])
            votes[slot] += 1
            most = max(most, votes[slot])
        for index in range(unsigned(degree)):
            slot = unsigned(around[index])
            leaders[unsigned(tied)] = slot
            tied += votes[slot] == most
            votes[slot] = 0
        # A draw that hits a label of this window saves looking up the others' times.
        chosen = leaders[_below(draws[turn], tied)]
        if now > 1 and time[chosen] < now:
            tied = _keep_newest(leaders, tied, time)
            chosen = leaders[_below(draws[turn] >> unsigned(16), tied)]
        if agreeing == most and time[own] == time[chosen]:
            continue

        label[player], order[moves] = chosen, player
        moves += 1
        for index in range(unsigned(degree)):
            other = unsigned(rows.neighbour[first + index])
            wakes = (around[index] != chosen) & ~due[other]
            due[other] |= wakes
            woken[unsigned(count)] = other
            count += wakes
    return moves, count
