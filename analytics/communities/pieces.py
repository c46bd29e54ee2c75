"""Splitting labels that have come apart, so that every community is connected."""

import numpy as np

from ..compiled import Flags, Int32s, distinct, helper, kernel
from .graph import Change, Graph, Rows, look_ahead
from .partition import NONE, Partition


class Splitter:
    """Finds loose pieces by searching only near where a label may have been cut.

    Every piece of a damaged label holds a suspect: a newcomer, a neighbour of someone who left, or
    an end of a removed tie. Searches grow from all suspects at once and unite when they meet. One
    that runs out of players has found a loose piece. A label is done when one search is left, which
    in a well-knit community takes a step or two. If its only suspects are newcomers, its old
    members are unseen, and the last search must still reach one of them.
    """

    def __init__(self, graph: Graph, partition: Partition) -> None:
        self._graph, self._partition = graph, partition
        self._search = np.full(graph.size, NONE, np.int32)
        self._queue = np.empty(graph.size, np.int32)
        self._searches = np.zeros(partition.slots, np.int32)
        self._unseen = np.zeros(partition.slots, np.bool_)

    def split(self, change: Change) -> None:
        """Give each loose piece a label of its own, with the note of the label it came from."""
        partition, suspects = self._partition, self._suspects(change)
        count, labels = len(suspects), partition.label[suspects]
        self._unseen[labels] = partition.size[labels] > 0
        self._unseen[labels[labels == partition.settled[suspects]]] = False
        self._queue[:count] = suspects
        parent, loose = np.arange(count, dtype=np.int32), np.zeros(count, np.bool_)
        found = _loose_pieces(
            self._graph.rows,
            partition.label,
            self._queue,
            self._search,
            self._searches,
            self._unseen,
            parent,
            np.ones(count, np.int32),
            loose,
        )
        if found:
            players = self._queue[:found].copy()
            notes = partition.note[partition.label[players]]
            partition.regroup(players, self._search[players])
            partition.note[partition.label[players]] = notes
            self._search[players] = NONE

    def _suspects(self, change: Change) -> Int32s:
        label, settled = self._partition.label, self._partition.settled
        moved = self._partition.moved()
        leavers = moved[settled[moved] != NONE]
        near = self._graph.neighbours(leavers)
        left_behind = near[
            label[near] == np.repeat(settled[leavers], self._graph.rows.degree[leavers])
        ]
        removed = np.flatnonzero(change.after == 0)
        source, target = change.source[removed], change.target[removed]
        cut = settled[source] == settled[target]
        _clear_bypassed(self._graph.rows, label, source, target, cut)
        suspects = distinct(moved, left_behind, source[cut], target[cut])
        return suspects.compress(label[suspects] != NONE)


@kernel
def _clear_bypassed(rows: Rows, label: Int32s, source: Int32s, target: Int32s, cut: Flags) -> None:
    """A removed tie cuts nothing if its ends still share a label and a neighbour who holds it."""
    for pair in range(len(cut)):
        look_ahead(rows, source, pair)
        look_ahead(rows, target, pair)
        own = label[source[pair]]
        left, right = rows.start[source[pair]], rows.start[target[pair]]
        left_end, right_end = left + rows.degree[source[pair]], right + rows.degree[target[pair]]
        while cut[pair] and label[target[pair]] == own and left < left_end and right < right_end:
            one, other = rows.neighbour[left], rows.neighbour[right]
            if one == other and label[one] == own:
                cut[pair] = False
            left += one <= other
            right += other <= one


@helper
def _root(parent: Int32s, search: int) -> int:
    while parent[search] != search:
        parent[search] = parent[parent[search]]
        search = parent[search]
    return int(search)


@helper
def _unite(parent: Int32s, waiting: Int32s, one: int, other: int) -> bool:
    """Make two searches one, and say whether they were two."""
    root, met = _root(parent, one), _root(parent, other)
    if root != met:
        parent[met] = root
        waiting[root] += waiting[met]
    return root != met


@kernel
def _loose_pieces(
    rows: Rows,
    label: Int32s,
    queue: Int32s,
    search: Int32s,
    searches: Int32s,
    unseen: Flags,
    parent: Int32s,
    waiting: Int32s,
    loose: Flags,
) -> int:
    """Leave the players of loose pieces at the head of `queue`, and their pieces in `search`."""
    head, tail = 0, len(parent)
    for index in range(tail):
        search[queue[index]] = index
        searches[label[queue[index]]] += 1
    # Where nearly everyone is a suspect, one tie apiece does most of the uniting.
    for index in range(tail):
        look_ahead(rows, queue[:tail], index)
        player = queue[index]
        for at in range(rows.start[player], rows.start[player] + rows.degree[player]):
            other = rows.neighbour[at]
            if label[other] == label[player]:
                if search[other] != NONE:
                    searches[label[other]] -= _unite(parent, waiting, search[other], search[player])
                break
    while head < tail:
        player = queue[head]
        head += 1
        own = label[player]
        if searches[own] == 1 and not unseen[own]:
            continue
        root = _root(parent, search[player])
        for at in range(rows.start[player], rows.start[player] + rows.degree[player]):
            other = rows.neighbour[at]
            if label[other] != own:
                continue
            if search[other] == NONE:
                search[other] = root
                queue[tail] = other
                tail += 1
                waiting[root] += 1
                unseen[own] = False
            else:
                searches[own] -= _unite(parent, waiting, search[player], search[other])
        waiting[root] -= 1
        if waiting[root] == 0 and (searches[own] > 1 or unseen[own]):
            loose[root] = True
            searches[own] -= 1
    found = 0
    for index in range(tail):
        player = queue[index]
        root = _root(parent, search[player])
        searches[label[player]] = 0
        search[player] = root if loose[root] else NONE
        if loose[root]:
            queue[found] = player
            found += 1
    return found
