"""Players' labels while a detector works, and the lasting ids that the labels stand for."""

import numpy as np
import pandas as pd

from ...model.ties import NONE
from ..compiled import Int32s, Int64s, distinct


def renumbered(labels: Int32s | Int64s) -> Int32s:
    """The same groups numbered from 0 by first appearance, whatever the labels' values."""
    return pd.factorize(labels)[0].astype(np.int32)


class Partition:
    """A label for each player who has a tie, and `NONE` for the rest.

    Labels are recycled slots. They differ between a restored run and an uninterrupted one, so they
    may be tested for equality and used as indices, but never ordered or hashed.
    """

    def __init__(self, size: int) -> None:
        # Within one update a player can hold an old label, a fresh one and that of a split piece.
        self.slots = 3 * size + 1
        self.label = np.full(size, NONE, np.int32)
        self.previous = self.label.copy()
        """The labels as the last update left them."""
        self.label_data = np.zeros(self.slots + 1, np.int64)
        """One number a label for the detector's use. Checkpoints keep it."""
        self.size = np.zeros(self.slots, np.int32)
        """Members of each label as the last update left them."""
        self.strength = np.zeros(size, np.int64)
        """What each player adds to their label's `volume`. Zero unless the detector sets it."""
        self.volume = np.zeros(self.slots + 1, np.int64)
        self.communities = np.full(size, NONE, np.int64)
        self.next_id = 0
        self._id = np.zeros(self.slots, np.int64)
        self._index = np.empty(self.slots + 1, np.int64)
        self._free = np.empty(self.slots, np.int32)
        self._free_count = 0
        self._unused = 0
        self._allocated: list[Int32s] = []
        self._moved: list[Int32s] = []

    def allocate(self, count: int) -> Int32s:
        """Labels that nobody holds. A detector may allocate one for each player in an update."""
        recycled = self._free[max(self._free_count - count, 0) : self._free_count]
        self._free_count -= len(recycled)
        first, self._unused = self._unused, self._unused + count - len(recycled)
        labels = np.concatenate([recycled, np.arange(first, self._unused, dtype=np.int32)])
        self.label_data[labels] = 0
        self._allocated.append(labels)
        return labels

    def move(self, players: Int32s, labels: Int32s | int) -> None:
        strength = self.strength[players]
        np.subtract.at(self.volume, self.label[players], strength)
        self.label[players] = labels
        np.add.at(self.volume, self.label[players], strength)
        self.mark_moved(players)

    def regroup(self, players: Int32s, groups: Int32s | Int64s) -> None:
        """Give these players fresh labels: the same one wherever `groups` is the same."""
        names, group = np.unique(groups, return_inverse=True)
        self.move(players, self.allocate(len(names))[group])

    def mark_moved(self, players: Int32s) -> None:
        """Mark the players whose label a kernel changed."""
        self._moved.append(players)

    def moved(self) -> Int32s:
        """The players whose label is not the previous one, ascending."""
        players = distinct(*self._moved)
        self._moved = [players[self.label[players] != self.previous[players]]]
        return self._moved[0]

    def members(self, labels: Int32s) -> Int32s:
        """The players who hold any of these labels, ascending."""
        if not len(labels):
            return labels
        wanted = np.zeros(self._unused + 1, np.bool_)
        wanted[labels] = True
        return np.flatnonzero(wanted.take(self.label)).astype(np.int32)

    def commit(self) -> Int32s:
        """End an update: match labels to ids, and return the players whose id changed."""
        moved = self.moved()
        old, new = self.previous[moved], self.label[moved]
        labels = distinct(old[old != NONE], new[new != NONE])
        size_before, id_before = self.size[labels], self._id[labels]
        np.subtract.at(self.size, old[old != NONE], np.int32(1))
        np.add.at(self.size, new[new != NONE], np.int32(1))
        self._id[labels] = self._match(labels, size_before, old, new)

        occupied = self.size[labels] > 0
        renamed = labels[occupied & (size_before > 0) & (self._id[labels] != id_before)]
        players = distinct(moved, self.members(renamed))
        ids = np.where(self.label[players] == NONE, NONE, self._id[self.label[players]])
        changed = players.compress(ids != self.communities[players])
        self.communities[players] = ids
        self.previous[moved] = new

        spare = distinct(labels, *self._allocated)
        spare = spare[self.size[spare] == 0]
        self._free[self._free_count : self._free_count + len(spare)] = spare
        self._free_count += len(spare)
        self._allocated, self._moved = [], []
        return changed

    def _match(self, labels: Int32s, size_before: Int32s, old: Int32s, new: Int32s) -> Int64s:
        """An id for each of these labels, given who moved from `old` to `new`.

        The largest overlaps between an old community and a new one are matched first. An overlap
        under a quarter of the smaller of the two is no match. The rest get ids never used before.
        """
        count, size = len(labels), self.size[labels]
        index = self._index
        index[labels], index[NONE] = np.arange(count), NONE
        old_index, new_index = index[old], index[new]
        stayed = size_before - np.bincount(old_index[old != NONE], minlength=count)
        kept = np.flatnonzero(stayed)
        crossed = (old != NONE) & (new != NONE)
        pairs, first, crossings = np.unique(
            old_index[crossed] * count + new_index[crossed], return_index=True, return_counts=True
        )
        before = np.concatenate([kept, pairs // max(count, 1)])
        after = np.concatenate([kept, pairs % max(count, 1)])
        overlap = np.concatenate([stayed[kept], crossings])
        id_before = self._id[labels]
        order = np.lexsort(
            (np.concatenate([np.full(len(kept), -1), first]), id_before[before], -overlap)
        )
        order = order[(4 * overlap >= np.minimum(size_before[before], size[after]))[order]]

        matches: dict[int, int] = {}
        taken = set()
        for source, target in zip(before[order].tolist(), after[order].tolist(), strict=True):
            if source not in taken and target not in matches:
                matches[target] = source
                taken.add(source)
        ids = np.full(count, NONE, np.int64)
        ids[list(matches)] = id_before[list(matches.values())]

        # Number new communities by their old id or else their first member, never by their label.
        unmatched = np.flatnonzero((ids == NONE) & (size > 0))
        first_member = np.full(count + 1, len(new))
        np.minimum.at(first_member, new_index, np.arange(len(new)))
        unmatched = unmatched[np.lexsort((id_before[unmatched], first_member[unmatched]))]
        ids[unmatched] = self.next_id + np.arange(len(unmatched))
        self.next_id += len(unmatched)
        return ids

    def occupied_labels(self) -> Int32s:
        """The labels that have members, in the order of their ids."""
        labels = np.flatnonzero(self.size[: self._unused]).astype(np.int32)
        return labels[np.argsort(self._id[labels])]

    def checkpoint(self) -> Int64s:
        """What `restore` needs besides each player's id."""
        return np.append(self.next_id, self.label_data[self.occupied_labels()])

    def restore(self, communities: Int64s, checkpoint: Int64s) -> None:
        """Fill a new partition from each player's id."""
        players = np.flatnonzero(communities != NONE)
        ids, label, sizes = np.unique(communities[players], return_inverse=True, return_counts=True)
        if len(checkpoint) != 1 + len(ids):
            raise ValueError("The communities and the checkpoint are not of one window.")
        self.label[players] = self.previous[players] = label
        self.communities[:] = communities
        self._id[: len(ids)], self.size[: len(ids)] = ids, sizes
        self.label_data[: len(ids)] = checkpoint[1:]
        self._unused, self.next_id = len(ids), int(checkpoint[0])
