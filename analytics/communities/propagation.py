"""Incremental label propagation with votes corrected for chance: the default method."""

import math

import numpy as np

from ...model.ties import NONE, Ties
from ..compiled import Int32s, Int64s, distinct
from .graph import Change, Graph
from .partition import Partition
from .resolution import COARSE, fitted_resolution
from .rng import PlayerRng
from .voting import LabelState, Scratch, count_change, totals

FINE = 4.5
"""The resolution at which fresh labels grow, and the highest ever used."""

MERGE_SHARE = 0.35
"""A part joins a merger if this share of its votes within the merger go to the other parts."""

STALE_SHARE = 0.25
"""A community is labelled afresh once changes add up to this share of its votes."""

_FIXED_POINT = 2**40
"""Shares are kept in `state` as parts of this."""


class Propagation:
    """Each player takes the label whose votes most exceed those expected by chance.

    A tie's vote is the square root of its time together, or the fourth root of its count: how many
    contacts a player has in a group says more than how often they write to one. The expected vote
    is that of modularity times a resolution, so every move raises one bounded sum and a run ends
    (Barber and Clark, "Detecting network communities by propagating labels under constraints").

    Moving one player at a time can join communities but never split one. So a community whose
    ties have changed enough is labelled afresh; over time that costs a fixed multiple of the
    changes. Fresh labels grow at a fine resolution, which keeps small guilds apart but breaks large
    ones. Fragments then move as wholes, as in the Louvain method, and only close mergers are kept.
    """

    def __init__(self, graph: Graph, partition: Partition, *, timed: bool) -> None:
        self.state = [0, 0]
        """The share of votes inside communities, and the share that chance would put there."""
        self._graph, self._partition = graph, partition
        self._scratch = Scratch.of(graph.size, partition.slots)
        self._roots = 1 if timed else 2
        self._total = 0
        self._converged = True

    def apply_change(self, change: Change) -> None:
        self._total += count_change(self._label_state(), change, self._partition.label_data)

    def relabel(self, change: Change, rng: PlayerRng) -> bool:
        partition, whole = self._partition, self._label_state()
        self._converged = True
        if not self._total:
            return True
        stale = rng.shuffle(self._stale_players(change))
        if len(stale):
            community = self._cluster(whole, stale)
            partition.move(stale, partition.allocate(community.max() + 1)[community])
        order = distinct(stale, self._may_move(change))
        for players in self._propagate(whole, order, self.resolution):
            partition.mark_moved(players)
        return self._converged

    @property
    def resolution(self) -> float:
        inside, expected = (share / _FIXED_POINT for share in self.state)
        return fitted_resolution(inside, expected, at_most=FINE)

    def _label_state(self) -> LabelState:
        rows, held = self._graph.rows, self._partition
        return LabelState(rows, self._roots, held.strength, held.label, held.volume, self._scratch)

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

    def _cluster(self, whole: LabelState, players: Int32s) -> Int32s:
        """Number these players' communities from 0, without regard to their old ones."""
        labels, converged = whole.relabel_subset(players, FINE / self._total)
        self._converged &= converged
        fragment = _renumber(labels)
        fragments, inside = whole.contract(players, fragment)
        # A fragment with most of its votes inside it cannot reach `MERGE_SHARE`.
        weak = np.flatnonzero(inside <= (1 - MERGE_SHARE) * fragments.strength).astype(np.int32)
        community = fragments.label.copy()
        if len(weak):
            groups, _ = fragments.contract(weak, np.arange(len(weak), dtype=np.int32))
            root, inside[weak] = self._merge_fragments(groups, inside[weak])
            community[weak] = weak[root]
        self._update_fit(int(inside.sum()), totals(community, fragments.strength))
        return _renumber(community)[fragment]

    def _merge_fragments(self, groups: LabelState, inside: Int64s) -> tuple[Int32s, Int64s]:
        """Merge fragments. Return each one's root, and the votes inside each root's community.

        Groups merge level by level, but only parts that reach `MERGE_SHARE` become one community.
        The others still go on to the next level, since the fragments of a large sparse guild may
        reach it only when most of them are in.
        """
        ties = groups.ties()
        root, group = groups.label.copy(), groups.label.copy()
        while True:
            nodes = groups.label.copy()
            first_round, *_ = self._propagate(groups, nodes, COARSE)
            if not len(first_round):
                return root, inside
            merged = _renumber(groups.label)
            groups, _ = groups.contract(nodes, merged)
            group = merged[group]
            near = ties[group[ties.source] == group[ties.target]]
            links = _strong_links(Ties(root[near.source], root[near.target], near.weight), inside)
            parts = distinct(links.source)
            _, first, merger = np.unique(group[parts], return_index=True, return_inverse=True)
            merged_into = np.arange(len(root), dtype=np.int32)
            merged_into[parts] = parts[first][merger]
            np.add.at(inside, links.source, links.weight)
            root, inside = merged_into[root], totals(merged_into, inside)

    def _update_fit(self, inside: int, volumes: Int64s) -> None:
        """Move `state` towards a relabelled region's figures, by its share of the graph."""
        shares = volumes / self._total
        rest = 1 - int(volumes.sum()) / self._total
        found = inside / self._total, math.fsum(shares**2)
        self.state = [
            round(rest * old + _FIXED_POINT * new)
            for old, new in zip(self.state, found, strict=True)
        ]

    def _propagate(self, nodes: LabelState, order: Int32s, resolution: float) -> list[Int32s]:
        moved, converged = nodes.propagate(order, resolution / self._total)
        self._converged &= converged
        return moved


def _strong_links(links: Ties, inside: Int64s) -> Ties:
    """The links between parts that reach `MERGE_SHARE`."""
    links = links[links.source != links.target]
    # The second pass drops parts that reached it only through parts that the first one dropped.
    for _ in range(2):
        outward = np.bincount(links.source, links.weight, len(inside))
        strong = outward >= MERGE_SHARE * (outward + inside)
        links = links[strong[links.source] & strong[links.target]]
    return links


def _renumber(labels: Int32s) -> Int32s:
    """The same groups, numbered from 0 without gaps."""
    used = np.zeros(labels.max() + 1, np.bool_)
    used[labels] = True
    numbers: Int32s = np.cumsum(used, dtype=np.int32) - 1
    return numbers[labels]
