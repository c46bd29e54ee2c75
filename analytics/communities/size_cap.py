"""Dividing communities that are larger than a game's guilds or raids can be."""

from collections.abc import Iterator

import numpy as np

from ...model.ties import NONE, Unit
from ..compiled import Int32s
from .graph import Change, Graph
from .partition import Partition, renumbered
from .pieces import Splitter
from .rng import PlayerRng
from .subgroups import RANDOM_CONTRAST, Subgraph
from .voting import Scratch

_KEEP_SHARE = 0.95
"""Last window's groups are kept if they reach this share of the modularity of fresh ones."""

_TRIM_SHARE = 0.5
"""A group that passes the cap by no more than this share loses its least attached players."""


class SizeCap:
    """A method's communities, with each one above `max_size` replaced by the groups inside it.

    The method goes on tracking its own, `found`. A label of `partition` has as its `label_data`
    the id of the community in `found` that holds it, so one partition is enough to restore both.
    """

    def __init__(
        self, graph: Graph, found: Partition, unit: Unit, max_size: int, rng: PlayerRng
    ) -> None:
        self.partition = Partition(graph.size)
        self._graph, self._found = graph, found
        self._unit, self._max_size, self._rng = unit, max_size, rng
        self._splitter = Splitter(graph, self.partition)
        self._scratch = Scratch.of(graph.size, graph.size)

    def follow(self, change: Change, moved: Int32s) -> Int32s:
        """Redo the communities whose members or inner ties changed. Return whose id changed."""
        found, partition = self._found.communities, self.partition
        inner = change.source[found[change.source] == found[change.target]]
        held = partition.label[moved]
        ids = np.concatenate([found[inner], found[moved], partition.label_data[held[held != NONE]]])
        players = np.flatnonzero(np.isin(found, ids[ids != NONE])).astype(np.int32)

        _, community, sizes = np.unique(found[players], return_inverse=True, return_counts=True)
        group, count = np.empty(len(found), np.int64), len(sizes)
        group[players] = community
        for large in np.flatnonzero(sizes > self._max_size):
            # The order is the same in every window, so that only changed ties change the result.
            for part in self._parts(self._rng.shuffle(players[community == large])):
                group[part], count = count, count + 1

        partition.move(moved[found[moved] == NONE], NONE)
        partition.regroup(players, group[players])
        partition.label_data[partition.label[players]] = found[players]
        self._splitter.split(change)
        return partition.commit()

    def _parts(self, players: Int32s) -> Iterator[Int32s]:
        """Divide again and again, until a part is within the cap or has no groups inside."""
        excess = len(players) - self._max_size
        if excess <= 0:
            yield players
            return
        inside = Subgraph(self._graph.rows, self._unit, players, self._scratch)
        label = inside.divide()
        before = renumbered(self.partition.previous[players])
        if before.any():
            kept = inside.divide(before)
            if inside.contrast(kept) >= _KEEP_SHARE * inside.contrast(label):
                label = kept
        if inside.contrast(label) > RANDOM_CONTRAST:
            for group in range(label.max() + 1):
                yield from self._parts(players[label == group])
            return
        # Equally attached players stay or go together, so no lot is ever drawn.
        attached = inside.strength > np.sort(inside.strength)[excess - 1]
        if excess <= _TRIM_SHARE * self._max_size and 2 * attached.sum() > self._max_size:
            yield players[attached]
            yield players[~attached]
        else:
            yield players
