"""One period's network: a layer for each activity, and the communities in each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.ties import UNIT, Ties
from ..communities.tracking import Tracker
from .structure import Graph, adjacency, degrees, pairs

ALL = "all"
"""The name of the layer that holds every activity's ties."""

NONE = -1
"""The community of a player without a tie, and the guild of a player without one."""


@dataclass(frozen=True)
class Layer:
    """One activity's ties among all of a world's players, most of whom may have none."""

    activity: str
    graph: Graph
    timed: bool
    """Whether weights are time together rather than counts."""

    players: Sequence[str]
    method: str = "propagation"
    seed: int = 0

    @cached_property
    def members(self) -> NDArray[np.intp]:
        """The players with a tie."""
        return np.flatnonzero(degrees(self.graph))

    @cached_property
    def communities(self) -> NDArray[np.int64]:
        """Each player's community, with the period as one window. The largest is number 1."""
        tracker = Tracker(self.players, method=self.method, seed=self.seed, timed=self.timed)
        tracker.update(pairs(self.graph), 0)
        return numbered_by_size(tracker.communities)


@dataclass(frozen=True)
class Network:
    guilds: "pd.Series[str]"
    """Each player's guild or a missing value, indexed by player id in the layers' order."""

    layers: Sequence[Layer]
    """At least one, each with a tie."""

    @property
    def players(self) -> "pd.Index[str]":
        return self.guilds.index

    @cached_property
    def guild_codes(self) -> NDArray[np.intp]:
        return pd.factorize(self.guilds, sort=True)[0]

    @cached_property
    def activity_counts(self) -> NDArray[np.int64]:
        """In how many activities each player has a tie."""
        members = np.concatenate([layer.members for layer in self.layers])
        return np.bincount(members, minlength=len(self.players))

    @cached_property
    def whole(self) -> Layer:
        """All activities together.

        Minutes and messages cannot be added, so where both occur each activity's weights are
        scaled to a mean of one first.
        """
        first = self.layers[0]
        if len(self.layers) == 1:
            return first
        mixed = len({layer.timed for layer in self.layers}) > 1
        ties = Ties.join([_rescaled(x.graph) if mixed else pairs(x.graph) for x in self.layers])
        graph = adjacency(ties, len(self.players))
        return Layer(ALL, graph, first.timed and not mixed, first.players, first.method, first.seed)

    @property
    def layers_and_whole(self) -> list[Layer]:
        return [*self.layers, self.whole] if len(self.layers) > 1 else [self.whole]


def numbered_by_size(labels: NDArray[np.int64]) -> NDArray[np.int64]:
    """The same partition numbered from 1, by falling size and then by first member."""
    placed = labels != NONE
    _, first, which, size = np.unique(
        labels[placed], return_index=True, return_inverse=True, return_counts=True
    )
    numbers = np.full(len(labels), NONE)
    numbers[placed] = np.argsort(np.lexsort((first, -size)))[which] + 1
    return numbers


def _rescaled(graph: Graph) -> Ties:
    ties = pairs(graph)
    weight = np.ceil(ties.weight * (UNIT / ties.weight.mean())).astype(np.int64)
    return Ties(ties.source, ties.target, weight)
