"""Incremental label propagation with votes corrected for chance: the default method."""

import math

import numpy as np

from ...model.ties import Ties
from ..compiled import Int32s, Int64s, distinct
from .graph import Change, Graph
from .partition import NONE, Partition
from .resolution import COARSE, fitted_resolution
from .rng import Luck
from .voting import Ballots, Electorate, totals

FINE = 4.5
"""The resolution at which fresh labels grow, and the highest ever used."""

BOND = 0.35
"""A part joins a merger if this share of its votes within the merger go to the other parts."""

WEAR = 0.25
"""A community is labelled afresh once changes add up to this share of its votes."""

_WHOLE = 2**40
"""Shares are kept in `memory` as parts of this."""


class Propagation:
    """Each player takes the label whose votes most exceed those expected by chance.

    A tie's vote is the square root of its time together, or the fourth root of its count: how many
    contacts a player has in a group says more than how often they write to one. The expected vote
    is that of modularity times a resolution, so every move raises one bounded sum and a run ends
    (Barber and Clark, "Detecting network communities by propagating labels under constraints").

    Moving one player at a time can join communities but never split one. So changes wear a
    community down, and a worn one is labelled afresh; over time that costs a fixed multiple of the
    changes. Fresh labels grow at a fine resolution, which keeps small guilds apart but breaks large
    ones. Fragments then vote as blocks, as in the Louvain method, and only close mergers stand.
    """

    def __init__(self, graph: Graph, partition: Partition, *, timed: bool) -> None:
        self.memory = [0, 0]
        """The share of votes inside communities, and the share that chance would put there."""
        self._graph, self._partition = graph, partition
        self._ballots = Ballots(graph.size, partition.slots)
        self._roots = 1 if timed else 2
        self._total = 0
        self._converged = True

    def absorb(self, change: Change) -> None:
        self._total += self._everyone().absorb(change, wear=self._partition.note)

    def relabel(self, change: Change, luck: Luck) -> bool:
        partition, everyone = self._partition, self._everyone()
        self._converged = True
        if not self._total:
            return True
        worn = luck.shuffle(self._worn(change))
        if len(worn):
            community = self._afresh(everyone, worn)
            partition.move(worn, partition.open(community.max() + 1)[community])
        due = distinct(worn, self._unsettled(change))
        for players in self._spread(everyone, due, self.resolution):
            partition.record(players)
        return self._converged

    @property
    def resolution(self) -> float:
        inside, expected = (share / _WHOLE for share in self.memory)
        return fitted_resolution(inside, expected, at_most=FINE)

    def _everyone(self) -> Electorate:
        partition = self._partition
        return Electorate(
            self._graph.rows,
            self._roots,
            partition.strength,
            partition.label,
            partition.volume,
            self._ballots,
        )

    def _worn(self, change: Change) -> Int32s:
        """Newcomers, and the members of worn communities."""
        partition = self._partition
        changed = change.players[self._graph.rows.degree[change.players] > 0]
        labels = partition.label[changed]
        newcomers, labels = changed[labels == NONE], labels[labels != NONE]
        worn = labels[partition.note[labels] >= WEAR * partition.volume[labels]]
        return distinct(newcomers, partition.members(worn))

    def _unsettled(self, change: Change) -> Int32s:
        """Players whose tie inside their community weakened, or whose tie out of it grew."""
        label = self._partition.label
        inside = label.take(change.source) == label.take(change.target)
        adverse = np.flatnonzero(inside == (change.after < change.before))
        players = np.concatenate([change.source[adverse], change.target[adverse]])
        return players.compress(label[players] != NONE)

    def _afresh(self, everyone: Electorate, players: Int32s) -> Int32s:
        """Number these players' communities from 0, without regard to their old ones."""
        labels, converged = everyone.secede(players, FINE / self._total)
        self._converged &= converged
        fragment = _renumber(labels)
        fragments, inside = everyone.contract(players, fragment)
        # No merger can bind a fragment that already keeps most of its votes to itself.
        weak = np.flatnonzero(inside <= (1 - BOND) * fragments.strength).astype(np.int32)
        community = fragments.label.copy()
        if len(weak):
            groups, _ = fragments.contract(weak, np.arange(len(weak), dtype=np.int32))
            leader, inside[weak] = self._mend(groups, inside[weak])
            community[weak] = weak[leader]
        self._remember(int(inside.sum()), totals(community, fragments.strength))
        return _renumber(community)[fragment]

    def _mend(self, groups: Electorate, inside: Int64s) -> tuple[Int32s, Int64s]:
        """Merge fragments. Return each one's leader, and the votes inside each leader's community.

        Groups merge level by level, but only their bound parts become one community. Loose groups
        still go on to the next level, since a large sparse guild may show its bond only when most
        of its fragments are in.
        """
        ties = groups.ties()
        leader, group = groups.label.copy(), groups.label.copy()
        while True:
            voters = groups.label.copy()
            first_round, *_ = self._spread(groups, voters, COARSE)
            if not len(first_round):
                return leader, inside
            merged = _renumber(groups.label)
            groups, _ = groups.contract(voters, merged)
            group = merged[group]
            near = ties[group[ties.source] == group[ties.target]]
            bonds = _bonds(Ties(leader[near.source], leader[near.target], near.weight), inside)
            parts = distinct(bonds.source)
            _, first, merger = np.unique(group[parts], return_index=True, return_inverse=True)
            heir = np.arange(len(leader), dtype=np.int32)
            heir[parts] = parts[first][merger]
            np.add.at(inside, bonds.source, bonds.weight)
            leader, inside = heir[leader], totals(heir, inside)

    def _remember(self, inside: int, volumes: Int64s) -> None:
        """Let a region stand for its share of the graph in `memory`."""
        shares = volumes / self._total
        rest = 1 - int(volumes.sum()) / self._total
        found = inside / self._total, math.fsum(shares**2)
        self.memory = [
            round(rest * old + _WHOLE * new) for old, new in zip(self.memory, found, strict=True)
        ]

    def _spread(self, voters: Electorate, order: Int32s, resolution: float) -> list[Int32s]:
        moved, converged = voters.spread(order, resolution / self._total)
        self._converged &= converged
        return moved


def _bonds(links: Ties, inside: Int64s) -> Ties:
    """The links between parts that are bound to their mergers."""
    links = links[links.source != links.target]
    # The second pass drops parts that were bound only to parts that the first one dropped.
    for _ in range(2):
        outward = np.bincount(links.source, links.weight, len(inside))
        bound = outward >= BOND * (outward + inside)
        links = links[bound[links.source] & bound[links.target]]
    return links


def _renumber(labels: Int32s) -> Int32s:
    """The same groups, numbered from 0 without gaps."""
    used = np.zeros(labels.max() + 1, np.bool_)
    used[labels] = True
    numbers: Int32s = np.cumsum(used, dtype=np.int32) - 1
    return numbers[labels]
