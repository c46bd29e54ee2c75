"""Label propagation with votes corrected for chance, over players or whole groups."""

from dataclasses import dataclass, replace

import numpy as np

from ...model.ties import Ties
from ..compiled import Flags, Int32s, Int64s, helper, kernel, unsigned
from .graph import Change, Rows, prefetch_ties

MAX_ROUNDS = 1000
OUTSIDE = -1


class Scratch:
    """The kernels' working space. They leave it zeroed, so that no call pays to clear it."""

    def __init__(self, nodes: int, labels: int) -> None:
        self.votes = np.zeros(labels, np.int64)
        self.candidates = np.empty(nodes + 1, np.int32)
        self.sizes = np.empty(nodes + 1, np.int64)
        self.queued = np.zeros(nodes, np.bool_)
        self.queue = np.empty(nodes + 1, np.int32)
        self.group = np.full(nodes, OUTSIDE, np.int32)


@dataclass(frozen=True, slots=True)
class LabelState:
    """Nodes, their ties and their labels.

    A tie's vote is its weight after `roots` square roots. A node's strength is the sum of its
    votes in the whole graph, and a label's volume is the sum of its nodes' strengths. Those
    labelled `OUTSIDE` neither vote nor move.
    """

    rows: Rows
    roots: int
    strength: Int64s
    label: Int32s
    volume: Int64s
    scratch: Scratch

    def propagate(self, order: Int32s, chance: float) -> tuple[list[Int32s], bool]:
        """Let these nodes choose, then the neighbours of whoever moved, until nobody does.

        Two nodes are expected to share `chance` times the product of their strengths. Returns who
        moved in each round, and whether the labels converged.
        """
        scratch, order = self.scratch, order.copy()
        moved: list[Int32s] = []
        scratch.queued[order] = True
        while len(order) and len(moved) < MAX_ROUNDS:
            moves, queue = _choose(
                self.rows,
                self.roots,
                self.strength,
                self.label,
                self.volume,
                chance,
                order,
                scratch.votes,
                scratch.candidates,
                scratch.sizes,
                scratch.queued,
                scratch.queue,
            )
            moved.append(order[:moves])
            order = np.sort(scratch.queue[:queue])
        scratch.queued[order] = False
        return moved, not len(order)

    def relabel_subset(self, nodes: Int32s, chance: float) -> tuple[Int32s, bool]:
        """The labels that these nodes reach from fresh ones, by the ties among them alone."""
        label = self.scratch.group
        label[nodes] = np.arange(len(nodes))
        subset = replace(self, label=label, volume=self.strength[nodes])
        _, converged = subset.propagate(nodes, chance)
        labels = label[nodes]
        label[nodes] = OUTSIDE
        return labels, converged

    def apply_change(self, change: Change, changed: Int64s) -> int:
        """Update strengths and volumes, and add each change's size to its labels in `changed`.

        Returns what the whole graph's volume gained.
        """
        return _apply_change(change, self.roots, self.label, self.strength, self.volume, changed)

    def contract(self, nodes: Int32s, groups: Int32s) -> tuple["LabelState", Int64s]:
        """A graph of these nodes' groups, each with a label of its own.

        Groups are numbered from 0. Ties to anyone else are left out. Also returns the votes that
        each group's members give one another.
        """
        scratch, ends = self.scratch, np.cumsum(np.bincount(groups))
        count, capacity = len(ends), int(self.rows.degree[nodes].sum())
        members = np.sort(groups.astype(np.int64) << 32 | nodes).astype(np.int32)
        rows = Rows(
            np.empty(count, np.int64),
            np.empty(count, np.int32),
            np.empty(capacity, np.int32),
            np.empty(capacity, np.int64),
        )
        inside = np.zeros(count, np.int64)
        scratch.group[nodes] = groups
        _contract(
            self.rows,
            self.roots,
            scratch.group,
            members,
            ends,
            scratch.votes,
            scratch.candidates,
            rows,
            inside,
        )
        scratch.group[nodes] = OUTSIDE
        strength = totals(groups, self.strength[nodes])[:count]
        alone = np.arange(count, dtype=np.int32)
        return LabelState(rows, 0, strength, alone, strength.copy(), scratch), inside

    def ties(self) -> Ties:
        """The ties of a graph that `contract` made, each both ways round."""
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
def _apply_change(
    change: Change, roots: int, label: Int32s, strength: Int64s, volume: Int64s, changed: Int64s
) -> int:
    total = 0
    for pair in range(len(change.source)):
        gain = _vote(change.after[pair], roots) - _vote(change.before[pair], roots)
        for player in (change.source[pair], change.target[pair]):
            strength[player] += gain
            volume[label[player]] += gain
            changed[label[player]] += abs(gain)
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
    queued: Flags,
    queue: Int32s,
) -> tuple[int, int]:
    """Visit `order`. Leave who moved at its head and who is queued next in `queue`; count both.

    Lists grow by writing always and counting sometimes, since a branch on random labels is guessed
    wrong too often.
    """
    moves = count = 0
    for turn in range(len(order)):
        prefetch_ties(rows, order, turn)
        node = order[turn]
        queued[node] = False
        first = unsigned(rows.start[node])
        last = first + unsigned(rows.degree[node])
        own = chosen = label[node]
        for_own = total = seen = 0
        for at in range(first, last):
            candidate, vote = label[unsigned(rows.neighbour[at])], _vote(rows.weight[at], roots)
            candidates[unsigned(seen)], sizes[unsigned(seen)] = candidate, vote
            seen += (candidate != own) & (candidate != OUTSIDE)
            for_own += vote * (candidate == own)
            total += vote
        expected = chance * strength[node]
        # The margin keeps rounding from passing for a gain.
        best = for_own - expected * (volume[own] - strength[node]) + 1e-9 * strength[node]
        if best >= total - for_own:
            continue

        for index in range(unsigned(seen)):
            votes[unsigned(candidates[index])] += sizes[index]
        for index in range(unsigned(seen)):
            slot = unsigned(candidates[index])
            gain = votes[slot] - expected * volume[slot]
            votes[slot] = 0
            chosen = candidates[index] if gain > best else chosen
            best = max(best, gain)
        if chosen == own:
            continue
        label[node] = chosen
        volume[own] -= strength[node]
        volume[chosen] += strength[node]
        order[moves] = node
        moves += 1
        for at in range(first, last):
            other = unsigned(rows.neighbour[at])
            added = (label[other] != chosen) & (label[other] != OUTSIDE) & ~queued[other]
            queued[other] |= added
            queue[unsigned(count)] = other
            count += added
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
            prefetch_ties(rows, members, index)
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
