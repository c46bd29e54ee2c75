"""Votes that are corrected for chance, cast by players or by whole groups."""

from dataclasses import dataclass

import numpy as np

from .compiled import Flags, Int32s, Int64s, kernel
from .graph import Rows

MAX_ROUNDS = 1000


class Ballots:
    """The kernels' working space. They leave it blank, so that no call pays to clear it."""

    def __init__(self, voters: int, labels: int) -> None:
        self.votes = np.zeros(labels, np.int64)
        self.candidates = np.empty(voters + 1, np.int32)
        self.due = np.zeros(voters, np.bool_)
        self.woken = np.empty(voters + 1, np.int32)
        self.number = np.full(labels, -1, np.int32)


@dataclass(frozen=True, slots=True)
class Electorate:
    """Voters, the votes between them and their labels. A voter with an empty row never moves."""

    rows: Rows
    strength: Int64s
    label: Int32s
    volume: Int64s
    ballots: Ballots

    def spread(self, order: Int32s, chance: float) -> tuple[list[Int32s], bool]:
        """Let these voters choose, then the neighbours of whoever moved, until nobody does.

        Two voters are expected to share `chance` times the product of their strengths. Returns who
        moved in each round, and whether the labels came to rest.
        """
        ballots, order = self.ballots, order.copy()
        moved: list[Int32s] = []
        ballots.due[order] = True
        while len(order) and len(moved) < MAX_ROUNDS:
            moves, woken = _choose(
                self.rows,
                self.strength,
                self.label,
                self.volume,
                chance,
                order,
                ballots.votes,
                ballots.candidates,
                ballots.due,
                ballots.woken,
            )
            moved.append(order[:moves])
            order = ballots.woken[:woken].copy()
        ballots.due[order] = False
        return moved, not len(order)

    def contract(self, voters: Int32s, fresh: Int32s) -> tuple["Electorate", Int32s]:
        """An electorate with one voter for each label that these voters hold or border on.

        Only the `fresh` labels may move in it, and all of their members must be among `voters`.
        Also returns the label that each new voter stands for.
        """
        ballots, number = self.ballots, self.ballots.number
        number[fresh] = np.arange(len(fresh))
        members = voters[number[self.label[voters]] >= 0]
        group = number[self.label[members]]
        members = members[
            np.sort(group.astype(np.int64) << 32 | np.arange(len(group))).astype(np.int32)
        ]
        room = int(self.rows.degree[members].sum())
        most = min(len(fresh) + room, len(self.label))
        labels = np.empty(most, np.int32)
        labels[: len(fresh)] = fresh
        rows = Rows(
            np.zeros(most, np.int64),
            np.zeros(most, np.int32),
            np.empty(room, np.int32),
            np.empty(room, np.int64),
        )
        ends = np.cumsum(np.bincount(group, minlength=len(fresh)))
        count = _contract(
            self.rows,
            self.label,
            members,
            ends,
            ballots.votes,
            ballots.candidates,
            number,
            labels,
            rows,
        )
        labels = labels[:count]
        number[labels] = -1
        strength = self.volume[labels]
        alone = np.arange(count, dtype=np.int32)
        return Electorate(rows, strength, alone, strength.copy(), ballots), labels


@kernel
def _choose(
    rows: Rows,
    strength: Int64s,
    label: Int32s,
    volume: Int64s,
    chance: float,
    order: Int32s,
    votes: Int64s,
    candidates: Int32s,
    due: Flags,
    woken: Int32s,
) -> tuple[int, int]:
    """Visit `order`. Leave who moved at its head and who is due next in `woken`; count both."""
    moves = count = 0
    for turn in range(len(order)):
        voter = order[turn]
        due[voter] = False
        first, last = rows.start[voter], rows.start[voter] + rows.degree[voter]
        seen = 0
        for at in range(first, last):
            candidate = label[rows.neighbour[at]]
            candidates[seen] = candidate
            seen += votes[candidate] == 0
            votes[candidate] += rows.weight[at]
        own = chosen = label[voter]
        expected = chance * strength[voter]
        # The margin keeps rounding from passing for a gain.
        best = votes[own] - expected * (volume[own] - strength[voter]) + 1e-9 * strength[voter]
        for index in range(seen):
            candidate = candidates[index]
            if votes[candidate] > best:
                surplus = votes[candidate] - expected * volume[candidate]
                if surplus > best:
                    best, chosen = surplus, candidate
            votes[candidate] = 0
        if chosen == own:
            continue
        label[voter] = chosen
        volume[own] -= strength[voter]
        volume[chosen] += strength[voter]
        order[moves] = voter
        moves += 1
        for at in range(first, last):
            other = rows.neighbour[at]
            if label[other] != chosen and not due[other]:
                due[other] = True
                woken[count] = other
                count += 1
    return moves, count


@kernel
def _contract(
    rows: Rows,
    label: Int32s,
    members: Int32s,
    ends: Int64s,
    votes: Int64s,
    candidates: Int32s,
    number: Int32s,
    labels: Int32s,
    coarse: Rows,
) -> int:
    """Sum each group's votes for other labels into `coarse`, numbering labels as they turn up."""
    count, used, begin = len(ends), 0, 0
    for group in range(len(ends)):
        seen = 0
        for index in range(begin, ends[group]):
            member = members[index]
            for at in range(rows.start[member], rows.start[member] + rows.degree[member]):
                candidate = label[rows.neighbour[at]]
                candidates[seen] = candidate
                seen += votes[candidate] == 0
                votes[candidate] += rows.weight[at]
        begin = ends[group]
        coarse.start[group] = used
        for index in range(seen):
            candidate = candidates[index]
            if number[candidate] < 0:
                number[candidate], labels[count] = count, candidate
                count += 1
            if number[candidate] != group:
                coarse.neighbour[used], coarse.weight[used] = number[candidate], votes[candidate]
                used += 1
            votes[candidate] = 0
        coarse.degree[group] = used - coarse.start[group]
    return count
