"""The time-based incremental label propagation of Pang and Chen."""

import numpy as np

from .compiled import Flags, Hashes, Int32s, Int64s, kernel
from .graph import Change, Graph, Rows
from .luck import Luck
from .partition import Partition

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
        self._graph, self._partition = graph, partition
        self._votes = np.zeros(partition.slots, np.int32)
        self._due = np.zeros(graph.size, np.bool_)
        self._candidates = np.empty(graph.size, np.int32)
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

        count = _wake_around(rows, fresh, self._due, self._woken)
        for number in range(MAX_ROUNDS):
            if not count:
                return True
            order = luck.fork(2 * number).shuffle(self._woken[:count])
            moves, count = _vote(
                rows,
                partition.label,
                partition.note,
                order,
                luck.fork(2 * number + 1).draw(order),
                self._votes,
                self._candidates,
                self._due,
                self._woken,
            )
            partition.record(order[:moves])
        self._due[self._woken[:count]] = False
        return not count


@kernel
def _wake_around(rows: Rows, players: Int32s, due: Flags, woken: Int32s) -> int:
    count = len(players)
    for index in range(count):
        woken[index] = players[index]
        due[players[index]] = True
    for player in players:
        for at in range(rows.start[player], rows.start[player] + rows.degree[player]):
            other = rows.neighbour[at]
            if not due[other]:
                due[other] = True
                woken[count] = other
                count += 1
    return count


@kernel
def _vote(
    rows: Rows,
    label: Int32s,
    time: Int64s,
    order: Int32s,
    draws: Hashes,
    votes: Int32s,
    candidates: Int32s,
    due: Flags,
    woken: Int32s,
) -> tuple[int, int]:
    """Visit `order`. Leave who moved at its head and who is due next in `woken`; count both."""
    moves = count = 0
    for turn in range(len(order)):
        player = order[turn]
        due[player] = False
        first, last = rows.start[player], rows.start[player] + rows.degree[player]
        own = label[player]
        seen = most = 0
        for at in range(first, last):
            candidate = label[rows.neighbour[at]]
            candidates[seen] = candidate
            seen += votes[candidate] == 0
            votes[candidate] += 1
            most = max(most, votes[candidate])
        tied, newest = 0, -1
        keep = votes[own] == most
        for index in range(seen):
            candidate = candidates[index]
            if votes[candidate] == most and time[candidate] >= newest:
                if time[candidate] > newest:
                    tied, newest = 0, time[candidate]
                candidates[tied] = candidate
                tied += 1
            votes[candidate] = 0
        if keep and time[own] == newest:
            continue
        chosen = candidates[np.int64(draws[turn] >> np.uint64(33)) * tied >> 31]
        label[player] = chosen
        order[moves] = player
        moves += 1
        for at in range(first, last):
            other = rows.neighbour[at]
            if label[other] != chosen and not due[other]:
                due[other] = True
                woken[count] = other
                count += 1
    return moves, count
