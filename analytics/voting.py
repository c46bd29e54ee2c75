"""Votes that are corrected for chance, cast by players or by whole groups."""

import math
from dataclasses import dataclass

import numpy as np

from ..model.ties import Ties
from .compiled import Flags, Int32s, Int64s, helper, kernel
from .graph import Rows

MAX_ROUNDS = 1000
OUTSIDE = -1


class Ballots:
    """The kernels' working space. They leave it blank, so that no call pays to clear it."""

    def __init__(self, voters: int, labels: int) -> None:
        self.votes = np.zeros(labels, np.int64)
        self.candidates = np.empty(voters + 1, np.int32)
        self.due = np.zeros(voters, np.bool_)
        self.woken = np.empty(voters + 1, np.int32)
        self.group = np.full(voters, OUTSIDE, np.int32)


@dataclass(frozen=True, slots=True)
class Electorate:
    """Voters, their ties and their labels.

    A tie's vote is its weight after `roots` square roots. A voter's strength is the sum of its
    votes in the whole graph, and a label's volume is the sum of its voters' strengths.
    """

    rows: Rows
    roots: int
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
                self.roots,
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
            order = np.sort(ballots.woken[:woken])
        ballots.due[order] = False
        return moved, not len(order)

    def contract(self, voters: Int32s, groups: Int32s) -> tuple["Electorate", Int64s]:
        """An electorate of these voters' groups, each with a label of its own.

        Groups are numbered from 0. Ties to anyone else are left out. Also returns the votes that
        each group's members give one another.
        """
        ballots, ends = self.ballots, np.cumsum(np.bincount(groups))
        count, room = len(ends), int(self.rows.degree[voters].sum())
        members = np.sort(groups.astype(np.int64) << 32 | voters).astype(np.int32)
        rows = Rows(
            np.empty(count, np.int64),
            np.empty(count, np.int32),
            np.empty(room, np.int32),
            np.empty(room, np.int64),
        )
        inside = np.zeros(count, np.int64)
        ballots.group[voters] = groups
        _contract(
            self.rows,
            self.roots,
            ballots.group,
            members,
            ends,
            ballots.votes,
            ballots.candidates,
            rows,
            inside,
        )
        ballots.group[voters] = OUTSIDE
        strength = totals(groups, self.strength[voters])[:count]
        alone = np.arange(count, dtype=np.int32)
        return Electorate(rows, 0, strength, alone, strength.copy(), ballots), inside

    def ties(self) -> Ties:
        """The ties of an electorate that `contract` made, each both ways round."""
        source = np.repeat(np.arange(len(self.label), dtype=np.int32), self.rows.degree)
        return Ties(source, self.rows.neighbour[: len(source)], self.rows.weight[: len(source)])


def totals(groups: Int32s, values: Int64s) -> Int64s:
    """The exact sum of each group's values, in as many entries as there are values."""
    sums = np.zeros(len(groups), np.int64)
    np.add.at(sums, groups, values)
    return sums


def votes_of(weights: Int64s, roots: int) -> Int64s:
    votes = np.empty_like(weights)
    _fill_votes(weights, roots, votes)
    return votes


@helper
def _vote(weight: int, roots: int) -> int:
    """Whole numbers, so that sums are exact in any order."""
    if roots == 0:
        return weight
    root = math.sqrt(weight)
    return int(1024 * (root if roots == 1 else math.sqrt(root)))


@kernel
def _fill_votes(weights: Int64s, roots: int, votes: Int64s) -> None:
    for index in range(len(weights)):
        votes[index] = _vote(weights[index], roots)


@kernel
def _choose(
    rows: Rows,
    roots: int,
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
            votes[candidate] += _vote(rows.weight[at], roots)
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
    roots: int,
    group_of: Int32s,
    members: Int32s,
    ends: Int64s,
    votes: Int64s,
    candidates: Int32s,
    coarse: Rows,
    inside: Int64s,
) -> None:
    used = begin = 0
    for group in range(len(ends)):
        seen = 0
        for index in range(begin, ends[group]):
            member = members[index]
            for at in range(rows.start[member], rows.start[member] + rows.degree[member]):
                other = group_of[rows.neighbour[at]]
                if other != OUTSIDE:
                    candidates[seen] = other
                    seen += votes[other] == 0
                    votes[other] += _vote(rows.weight[at], roots)
        begin = ends[group]
        inside[group], coarse.start[group] = votes[group], used
        for index in range(seen):
            other = candidates[index]
            coarse.neighbour[used], coarse.weight[used] = other, votes[other]
            used += other != group
            votes[other] = 0
        coarse.degree[group] = used - coarse.start[group]
