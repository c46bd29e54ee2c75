"""Votes that are corrected for chance, cast by players or by whole groups."""

from dataclasses import dataclass, replace

import numpy as np

from ...model.ties import Ties
from ..compiled import Flags, Int32s, Int64s, helper, kernel, unsigned
from .graph import Change, Rows, weigh_ahead

MAX_ROUNDS = 1000
OUTSIDE = -1


class Ballots:
    """The kernels' working space. They leave it blank, so that no call pays to clear it."""

    def __init__(self, voters: int, labels: int) -> None:
        self.votes = np.zeros(labels, np.int64)
        self.candidates = np.empty(voters + 1, np.int32)
        self.sizes = np.empty(voters + 1, np.int64)
        self.due = np.zeros(voters, np.bool_)
        self.woken = np.empty(voters + 1, np.int32)
        self.group = np.full(voters, OUTSIDE, np.int32)


@dataclass(frozen=True, slots=True)
class Electorate:
    """Voters, their ties and their labels.

    A tie's vote is its weight after `roots` square roots. A voter's strength is the sum of its
    votes in the whole graph, and a label's volume is the sum of its voters' strengths. Those
    labelled `OUTSIDE` neither vote nor move.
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
                ballots.sizes,
                ballots.due,
                ballots.woken,
            )
            moved.append(order[:moves])
            order = np.sort(ballots.woken[:woken])
        ballots.due[order] = False
        return moved, not len(order)

    def secede(self, voters: Int32s, chance: float) -> tuple[Int32s, bool]:
        """The labels that these voters reach from fresh ones, hearing only one another."""
        label = self.ballots.group
        label[voters] = np.arange(len(voters))
        apart = replace(self, label=label, volume=self.strength[voters])
        _, converged = apart.spread(voters, chance)
        labels = label[voters]
        label[voters] = OUTSIDE
        return labels, converged

    def absorb(self, change: Change, wear: Int64s) -> int:
        """Update strengths and volumes, and add each change's size to its labels' `wear`.

        Returns what the whole graph's volume gained.
        """
        return _absorb(change, self.roots, self.label, self.strength, self.volume, wear)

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


@helper
def _vote(weight: int, roots: int) -> int:
    """Whole numbers, so that sums are exact in any order."""
    if roots == 0:
        return weight
    root = np.sqrt(np.float32(weight))
    return int(np.float32(1024) * (root if roots == 1 else np.sqrt(root)))


@kernel
def _absorb(
    change: Change, roots: int, label: Int32s, strength: Int64s, volume: Int64s, wear: Int64s
) -> int:
    total = 0
    for pair in range(len(change.source)):
        gain = _vote(change.after[pair], roots) - _vote(change.before[pair], roots)
        for player in (change.source[pair], change.target[pair]):
            strength[player] += gain
            volume[label[player]] += gain
            wear[label[player]] += abs(gain)
            total += gain
    return total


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
    sizes: Int64s,
    due: Flags,
    woken: Int32s,
) -> tuple[int, int]:
    """Visit `order`. Leave who moved at its head and who is due next in `woken`; count both.

    Lists grow by writing always and counting sometimes, since a branch on random labels is guessed
    wrong too often.
    """
    moves = count = 0
    for turn in range(len(order)):
        weigh_ahead(rows, order, turn)
        voter = order[turn]
        due[voter] = False
        first = unsigned(rows.start[voter])
        last = first + unsigned(rows.degree[voter])
        own = chosen = label[voter]
        loyal = cast = seen = 0
        for at in range(first, last):
            candidate, vote = label[unsigned(rows.neighbour[at])], _vote(rows.weight[at], roots)
            candidates[unsigned(seen)], sizes[unsigned(seen)] = candidate, vote
            seen += (candidate != own) & (candidate != OUTSIDE)
            loyal += vote * (candidate == own)
            cast += vote
        expected = chance * strength[voter]
        # The margin keeps rounding from passing for a gain.
        best = loyal - expected * (volume[own] - strength[voter]) + 1e-9 * strength[voter]
        if best >= cast - loyal:
            continue

        for index in range(unsigned(seen)):
            votes[unsigned(candidates[index])] += sizes[index]
        for index in range(unsigned(seen)):
            slot = unsigned(candidates[index])
            surplus = votes[slot] - expected * volume[slot]
            votes[slot] = 0
            chosen = candidates[index] if surplus > best else chosen
            best = max(best, surplus)
        if chosen == own:
            continue
        label[voter] = chosen
        volume[own] -= strength[voter]
        volume[chosen] += strength[voter]
        order[moves] = voter
        moves += 1
        for at in range(first, last):
            other = unsigned(rows.neighbour[at])
            wakes = (label[other] != chosen) & (label[other] != OUTSIDE) & ~due[other]
            due[other] |= wakes
            woken[unsigned(count)] = other
            count += wakes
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
            weigh_ahead(rows, members, index)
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
