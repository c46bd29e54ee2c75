"""Splitting labels that have come apart, so that every community is connected."""

import numpy as np

from ...model.jit import helper, kernel
from ...model.ties import NONE
from ..compiled import Flags, Int32s, distinct
from .graph import Change, Graph, Rows, prefetch_neighbours
from .partition import Partition


class Splitter:
    """Finds disconnected pieces by searching only near where a label may have been cut.

    Every piece of a cut label holds a start: a newcomer, a neighbour of someone who left, or an end
    of a removed tie. Searches grow from all starts at once and unite when they meet. One that runs
    out of players has found a disconnected piece. A label is done when one search is left, which in
    a dense community takes a step or two. If its only starts are newcomers, its old members are
    unseen, and the last search must still reach one of them.
    """

    def __init__(self, graph: Graph, partition: Partition) -> None:
        self._graph, self._partition = graph, partition
        self._search = np.full(graph.size, NONE, np.int32)
        self._queue = np.empty(graph.size, np.int32)
        self._searches = np.zeros(partition.slots, np.int32)
        self._unseen = np.zeros(partition.slots, np.bool_)

    def split(self, change: Change) -> None:
        """Give each disconnected piece a label of its own, with the old label's `label_data`."""
        partition, starts = self._partition, self._search_starts(change)
        count, labels = len(starts), partition.label[starts]
        self._unseen[labels] = partition.size[labels] > 0
        self._unseen[labels[labels == partition.previous[starts]]] = False
        self._queue[:count] = starts
        parent, cut_off = np.arange(count, dtype=np.int32), np.zeros(count, np.bool_)
        found = _disconnected_pieces(
            self._graph.rows,
            partition.label,
            self._queue,
            self._search,
            self._searches,
            self._unseen,
            parent,
            np.ones(count, np.int32),
            cut_off,
        )
        if found:
            players = self._queue[:found].copy()
            data = partition.label_data[partition.label[players]]
            partition.regroup(players, self._search[players])
            partition.label_data[partition.label[players]] = data
            self._search[players] = NONE

    def _search_starts(self, change: Change) -> Int32s:
        label, previous = self._partition.label, self._partition.previous
        moved = self._partition.moved()
        leavers = moved[previous[moved] != NONE]
        near = self._graph.neighbours(leavers)
        left_behind = near[
            label[near] == np.repeat(previous[leavers], self._graph.rows.degree[leavers])
        ]
        removed = np.flatnonzero(change.after == 0)
        source, target = change.source[removed], change.target[removed]
        cut = previous[source] == previous[target]
        _clear_bypassed(self._graph.rows, label, source, target, cut)
        starts = distinct(moved, left_behind, source[cut], target[cut])
        return starts.compress(label[starts] != NONE)


@kernel
def _clear_bypassed(rows: Rows, label: Int32s, source: Int32s, target: Int32s, cut: Flags) -> None:
    """A removed tie cuts nothing if its ends still share a label and a neighbour who holds it."""
    for pair in range(len(cut)):
        prefetch_neighbours(rows, source, pair)
        prefetch_neighbours(rows, target, pair)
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
def _disconnected_pieces(
    rows: Rows,
    label: Int32s,
    queue: Int32s,
    search: Int32s,
    searches: Int32s,
    unseen: Flags,
    parent: Int32s,
    waiting: Int32s,
    cut_off: Flags,
) -> int:
    """Leave the players of cut-off pieces at the head of `queue`, and their pieces in `search`."""
    head, tail = 0, len(parent)
    for index in range(tail):
        search[queue[index]] = index
        searches[label[queue[index]]] += 1
    # Where nearly everyone is a start, one tie apiece does most of the uniting.
    for index in range(tail):
        prefetch_neighbours(rows, queue[:tail], index)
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
            cut_off[root] = True
            searches[own] -= 1
    found = 0
    for index in range(tail):
        player = queue[index]
        root = _root(parent, search[player])
        searches[label[player]] = 0
        search[player] = root if cut_off[root] else NONE
        if cut_off[root]:
            queue[found] = player
            found += 1
    return found
