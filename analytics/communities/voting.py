"""Label propagation with votes corrected for chance, over players or whole groups."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...model.jit import helper, kernel
from ...model.ties import Ties, Unit
from ..compiled import Flags, Int32s, Int64s, unsigned
from . import blocks
from .graph import Change, Rows, empty_rows, prefetch_labels, prefetch_ties

MAX_ROUNDS = 1000
OUTSIDE = -1

ROOTS: dict[Unit, int] = {"relative": 2, "minutes": 3, "interactions": 4}
"""Which root of a tie's weight is its vote. How many contacts a player has in a group says more
than how often they write to one, and time together says somewhat more than a count."""


class Scratch(NamedTuple):
    """The kernels' working space. They leave it as they found it, so no call pays to clear it."""

    votes: Int64s
    candidates: Int32s
    sizes: Int64s
    queued: Flags
    queue: Int32s
    group: Int32s

    @classmethod
    def of(cls, nodes: int, labels: int) -> "Scratch":
        votes, sizes = np.zeros(labels, np.int64), np.empty(nodes + 1, np.int64)
        candidates, queue = np.empty((2, nodes + 1), np.int32)
        queued, group = np.zeros(nodes, np.bool_), np.full(nodes, OUTSIDE, np.int32)
        return cls(votes, candidates, sizes, queued, queue, group)


class LabelState(NamedTuple):
    """Nodes, their ties and their labels.

    A tie's vote is the `root`-th root of its weight. A node's strength is the sum of its
    votes in the whole graph, and a label's volume is the sum of its nodes' strengths. Those
    labelled `OUTSIDE` neither vote nor move.
    """

    rows: Rows
    root: int
    strength: Int64s
    label: Int32s
    volume: Int64s
    scratch: Scratch

    def propagate(
        self, order: Int32s, chance: float, *, whole: bool = False
    ) -> tuple[list[Int32s], bool]:
        """Let these nodes choose, then the neighbours of whoever moved, until nobody does.

        Two nodes are expected to share `chance` times the product of their strengths. Returns who
        moved in each round, and whether the labels converged. `whole` means `order` is everyone.
        """
        scratch = self.scratch
        moved, order = self._propagate_in_blocks(order.copy(), chance, whole)
        scratch.queued[order] = True
        while len(order) and len(moved) < MAX_ROUNDS:
            moves, count = _choose(self, chance, order)
            moved.append(order[:moves])
            order = np.sort(scratch.queue[:count])
        scratch.queued[order] = False
        return moved, not len(order)

    def _propagate_in_blocks(
        self, order: Int32s, chance: float, whole: bool
    ) -> tuple[list[Int32s], Int32s]:
        if len(order) < blocks.LEAST_PLAYERS:
            return [], order
        sizes = len(self.label), len(self.volume)
        others = (self._replace(scratch=Scratch.of(*sizes)) for _ in range(1, blocks.THREADS))
        states = [self, *others]

        def choose(thread: int, nodes: Int32s, chosen: Int32s, flags: Flags) -> None:
            _choose_all(states[thread], chance, nodes, chosen, flags)

        return blocks.rounds_in_blocks(order, self.label, choose, partial(_move_all, self), whole)

    def relabel_subset(self, nodes: Int32s, chance: float) -> tuple[Int32s, bool]:
        """The labels that these nodes reach from fresh ones, by the ties among them alone."""
        label = self.scratch.group
        label[nodes] = np.arange(len(nodes))
        subset = self._replace(label=label, volume=self.strength[nodes])
        _, converged = subset.propagate(nodes, chance, whole=True)
        labels = label[nodes]
        label[nodes] = OUTSIDE
        return labels, converged

    def contract(self, nodes: Int32s, groups: Int32s) -> tuple["LabelState", Int64s]:
        """A graph of these nodes' groups, each with a label of its own.

        Groups are numbered from 0. Ties to anyone else are left out. Also returns the votes that
        each group's members give one another.
        """
        scratch, ends = self.scratch, np.cumsum(np.bincount(groups))
        count, capacity = len(ends), int(self.rows.degree[nodes].sum())
        members = np.sort(groups.astype(np.int64) << 32 | nodes).astype(np.int32)
        rows = empty_rows(np.empty(count, np.int32), capacity)
        inside = np.zeros(count, np.int64)
        scratch.group[nodes] = groups
        _contract(self, members, ends, rows, inside)
        scratch.group[nodes] = OUTSIDE
        strength = totals(groups, self.strength[nodes])[:count]
        alone = np.arange(count, dtype=np.int32)
        return LabelState(rows, 1, strength, alone, strength.copy(), scratch), inside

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
def _vote(weight: int, root: int) -> int:
    """For roots 1 to 4. Whole numbers, so that sums are exact in any order."""
    if root == 1:
        return weight
    if root == 3:
        return int(np.float32(1024) * np.cbrt(np.float32(weight)))
    square_root = np.sqrt(np.float32(weight))
    return int(np.float32(1024) * (square_root if root == 2 else np.sqrt(square_root)))


@kernel
def count_change(state: LabelState, change: Change, changed: Int64s) -> int:
    """Update strengths and volumes, and add each change's size to its labels in `changed`.

    Returns what the whole graph's volume gained.
    """
    _, root, strength, label, volume, _ = state
    total = 0
    for pair in range(len(change.source)):
        gain = _vote(change.after[pair], root) - _vote(change.before[pair], root)
        for player in (change.source[pair], change.target[pair]):
            strength[player] += gain
            volume[label[player]] += gain
            changed[label[player]] += abs(gain)
            total += gain
    return total


@helper
def _best_label(state: LabelState, chance: float, node: int) -> int:
    """Lists grow by writing always and counting sometimes, since a branch on random labels is
    guessed wrong too often."""
    rows, root, strength, label, volume, (votes, candidates, sizes, _, _, _) = state
    first = unsigned(rows.start[node])
    own = chosen = label[node]

    for_own = total = seen = 0
    for at in range(first, first + unsigned(rows.degree[node])):
        candidate, vote = label[unsigned(rows.neighbour[at])], _vote(rows.weight[at], root)
        candidates[unsigned(seen)], sizes[unsigned(seen)] = candidate, vote
        seen += (candidate != own) & (candidate != OUTSIDE)
        for_own += vote * (candidate == own)
        total += vote
    expected = chance * strength[node]
    # The margin keeps rounding from passing for a gain.
    best = for_own - expected * (volume[own] - strength[node]) + 1e-9 * strength[node]
    if best >= total - for_own:
        return int(own)

    for index in range(unsigned(seen)):
        votes[unsigned(candidates[index])] += sizes[index]
    for index in range(unsigned(seen)):
        slot = unsigned(candidates[index])
        gain = votes[slot] - expected * volume[slot]
        votes[slot] = 0
        chosen = candidates[index] if gain > best else chosen
        best = max(best, gain)
    return int(chosen)


@helper
def _move(state: LabelState, node: int, chosen: int) -> None:
    state.volume[state.label[node]] -= state.strength[node]
    state.volume[chosen] += state.strength[node]
    state.label[node] = chosen


@kernel
def _choose(state: LabelState, chance: float, order: Int32s) -> tuple[int, int]:
    """Visit `order`. Leave who moved at its head and who is queued next in `queue`; count both."""
    rows, label, queued, queue = state.rows, state.label, state.scratch.queued, state.scratch.queue
    moves = count = 0
    for turn in range(len(order)):
        prefetch_ties(rows, order, turn)
        node = order[turn]
        queued[node] = False
        chosen = _best_label(state, chance, node)
        if chosen == label[node]:
            continue
        _move(state, node, chosen)
        order[moves] = node
        moves += 1
        first = unsigned(rows.start[node])
        for at in range(first, first + unsigned(rows.degree[node])):
            other = unsigned(rows.neighbour[at])
            added = (label[other] != chosen) & (label[other] != OUTSIDE) & ~queued[other]
            queued[other] |= added
            queue[unsigned(count)] = other
            count += added
    return moves, count


@kernel
def _choose_all(
    state: LabelState, chance: float, nodes: Int32s, chosen: Int32s, flags: Flags
) -> None:
    rows, label = state.rows, state.label
    for turn in range(len(nodes)):
        prefetch_ties(rows, nodes, turn)
        prefetch_labels(rows, label, nodes, turn)
        node = nodes[turn]
        best = chosen[turn] = _best_label(state, chance, node)
        if len(flags) and best != label[node]:
            first = unsigned(rows.start[node])
            for at in range(first, first + unsigned(rows.degree[node])):
                other = unsigned(rows.neighbour[at])
                flags[other] |= (label[other] != best) & (label[other] != OUTSIDE)


@kernel
def _move_all(state: LabelState, nodes: Int32s, chosen: Int32s) -> None:
    for turn in range(len(nodes)):
        _move(state, nodes[turn], chosen[turn])


@kernel
def _contract(
    state: LabelState, members: Int32s, ends: Int64s, coarse: Rows, inside: Int64s
) -> None:
    rows, (votes, candidates, _, _, _, group_of) = state.rows, state.scratch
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
                    votes[other] += _vote(rows.weight[at], state.root)
        begin = ends[group]
        inside[group], coarse.start[group] = votes[group], used
        for index in range(seen):
            other = candidates[index]
            coarse.neighbour[used], coarse.weight[used] = other, votes[other]
            used += other != group
            votes[other] = 0
        coarse.degree[group] = used - coarse.start[group]
