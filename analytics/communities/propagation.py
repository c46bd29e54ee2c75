"""Incremental label propagation with votes corrected for chance: the default method."""

import math

import numpy as np

from ...model.ties import NONE, Unit
from ..compiled import Int32s, distinct
from .graph import Change, Graph
from .merging import Merged, merge
from .partition import Partition
from .resolution import COARSE, fitted_resolution
from .rng import PlayerRng
from .voting import ROOTS, LabelState, Scratch, count_change

FINE = 4.5
"""The resolution at which fresh labels grow, and the highest ever fitted."""

MERGE_SHARE = 0.35
"""A part joins a merger if this share of its votes within the merger go to the other parts."""

STALE_SHARE = 0.25
"""A community is labelled afresh once changes add up to this share of its votes."""

_FIXED_POINT = 2**40
"""Shares are kept in `state` as parts of this."""


class Propagation:
    """Each player takes the label whose votes most exceed those expected by chance.

    A tie's vote is a root of its weight. The expected vote is that of modularity times a
    resolution, so every move raises one bounded sum and a run ends (Barber and Clark, "Detecting
    network communities by propagating labels under constraints").

    Moving one player at a time can join communities but never split one. So a community whose
    ties have changed enough is labelled afresh; over time that costs a fixed multiple of the
    changes. Fresh labels grow at a fine resolution, which keeps small guilds apart but breaks large
    ones. Fragments then move as wholes, as in the Louvain method, and only close mergers are kept.
    If the user gives a resolution, it holds throughout, every merger is kept, and time together
    counts in full.
    """

    def __init__(
        self, graph: Graph, partition: Partition, unit: Unit, resolution: float | None
    ) -> None:
        self.state = [0, 0]
        """The share of votes inside communities, and the share that chance would put there."""
        self._graph, self._partition = graph, partition
        self._unit, self._given = unit, resolution
        self._root = 1 if resolution and unit == "minutes" else ROOTS[unit]
        self._scratch = Scratch.of(graph.size, partition.slots)
        self._total = 0
        self._minutes = np.zeros(graph.size, np.int64)
        """Each player's time together, which is their strength at root 1."""

    def apply_change(self, change: Change) -> None:
        self._total += count_change(self._votes(), change, self._partition.label_data)
        if self._unit == "minutes":
            for end in change.source, change.target:
                np.add.at(self._minutes, end, change.after - change.before)

    def relabel(self, change: Change, rng: PlayerRng) -> bool:
        if not self._total:
            return True
        stale, converged = rng.shuffle(self._stale_players(change)), True
        partition, votes = self._partition, self._votes()
        if len(stale):
            fragments, converged = votes.relabel_subset(stale, (self._given or FINE) / self._total)
            merged = self._merge(stale, fragments)
            converged &= merged.converged
            partition.move(stale, partition.allocate(merged.community.max() + 1)[merged.community])
        inside, expected = (share / _FIXED_POINT for share in self.state)
        resolution = self._given or fitted_resolution(inside, expected, at_most=FINE)
        everyone = (
            len(stale) >= len(change.players) and np.isin(change.players, stale, kind="table").all()
        )
        order = distinct(stale) if everyone else distinct(stale, self._may_move(change))
        moved, ended = votes.propagate(order, resolution / self._total)
        for players in moved:
            partition.mark_moved(players)
        return converged and ended

    def _merge(self, players: Int32s, fragments: Int32s) -> Merged:
        votes, total = self._votes(), self._total
        if self._unit == "minutes":
            # A root would give crowds back the weight that their discount took.
            votes, total = votes._replace(root=1, strength=self._minutes), int(self._minutes.sum())
        if self._given:
            return merge(votes, players, fragments, self._given / total)
        merged = merge(votes, players, fragments, COARSE / total, MERGE_SHARE)
        # The fit assumes independent ties, which those of one session are not.
        if self._unit != "minutes":
            self._update_fit(merged)
        return merged

    def _votes(self) -> LabelState:
        rows, held = self._graph.rows, self._partition
        return LabelState(rows, self._root, held.strength, held.label, held.volume, self._scratch)

    def _stale_players(self, change: Change) -> Int32s:
        """Newcomers, and the members of communities that have changed by `STALE_SHARE`."""
        partition = self._partition
        changed = change.players[self._graph.rows.degree[change.players] > 0]
        labels = partition.label[changed]
        newcomers, labels = changed[labels == NONE], labels[labels != NONE]
        stale = labels[partition.label_data[labels] >= STALE_SHARE * partition.volume[labels]]
        return distinct(newcomers, partition.members(stale))

    def _may_move(self, change: Change) -> Int32s:
        """Players whose tie inside their community weakened, or whose tie out of it grew."""
        label = self._partition.label
        inside = label.take(change.source) == label.take(change.target)
        adverse = np.flatnonzero(inside == (change.after < change.before))
        players = np.concatenate([change.source[adverse], change.target[adverse]])
        return players.compress(label[players] != NONE)

    def _update_fit(self, merged: Merged) -> None:
        """Move `state` towards a relabelled region's figures, by its share of the graph."""
        shares = merged.volumes / self._total
        rest = 1 - int(merged.volumes.sum()) / self._total
        found = merged.inside / self._total, math.fsum(shares**2)
        self.state = [
            round(rest * old + _FIXED_POINT * new)
            for old, new in zip(self.state, found, strict=True)
        ]
