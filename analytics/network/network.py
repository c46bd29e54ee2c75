"""A period's activities as layers of ties. Every analysis, prediction and forecast takes this."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.errors import NoDataError
from ...model.ties import UNIT, Ties, Unit
from ...model.time import UNDATED, Period
from ..compiled import Flags, Int32s, Int64s
from .adjacency import Adjacency, adjacency, degrees, pairs
from .communities import DetectionOptions, find_communities, name_communities

ALL = "all"
"""The name of the layer that combines a network's activities."""


@dataclass(frozen=True)
class Layer:
    """One activity's ties among all of `players`, most of whom may have none.

    `ties` are in the order of their `times`. An interaction runs from its source to its target.
    """

    activity: str
    players: "pd.Index[str]"
    times: Int64s
    ties: Ties
    unit: Unit
    hostile: bool = False
    detection: DetectionOptions = field(default_factory=DetectionOptions)

    @cached_property
    def graph(self) -> Adjacency:
        return adjacency(self.ties, len(self.players))

    @property
    def directed(self) -> bool:
        return self.unit == "interactions"

    @cached_property
    def outgoing(self) -> Adjacency:
        """From row to column. Time together counts both ways."""
        if not self.directed:
            return self.graph
        return adjacency(self.ties, len(self.players), directed=True)

    @cached_property
    def members(self) -> NDArray[np.intp]:
        """The players with a tie."""
        return np.flatnonzero(degrees(self.graph))

    @cached_property
    def communities(self) -> Int64s:
        """Each player's community or `NONE`. The largest is number 1."""
        ids = self.players.tolist()
        return find_communities(pairs(self.graph), ids, self.unit, self.detection)[0]

    def __getitem__(self, rows: slice | Flags) -> "Layer":
        return replace(self, times=self.times[rows], ties=self.ties[rows])

    def during(self, period: Period) -> "Layer":
        return self[slice(*np.searchsorted(self.times, [period.start, period.end]))]

    def among(self, chosen: Flags) -> "Layer":
        """The ties between two chosen players."""
        return self[chosen[self.ties.source] & chosen[self.ties.target]]

    def at_least(self, interactions: float) -> "Layer":
        """The ties of the pairs with this many interactions or more. Time together is all kept."""
        if not (self.directed and interactions and len(self.ties)):
            return self
        return self[self.graph[self.ties.source, self.ties.target] >= interactions]


def combine(name: str, layers: Sequence[Layer]) -> Layer:
    """Several activities as one undated layer.

    Minutes and interactions cannot be added, so where both occur each activity's weights are
    scaled to a mean of one first.
    """
    parts, unit = [pairs(layer.graph) for layer in layers], layers[0].unit
    if any(layer.unit != unit for layer in layers):
        scaled = (np.ceil(x.weight * (UNIT / x.weight.mean())).astype(np.int64) for x in parts)
        parts = [replace(x, weight=weight) for x, weight in zip(parts, scaled, strict=True)]
        unit = "relative"
    ties = Ties.join(parts)
    times = np.full(len(ties), UNDATED)
    return Layer(name, layers[0].players, times, ties, unit, detection=layers[0].detection)


@dataclass(frozen=True)
class Network:
    guilds: "pd.Series[str]"
    """Each player's guild or a missing value, indexed by the layers' `players`."""

    layers: Sequence[Layer]
    """Each has a tie."""

    count_hostile: bool = False
    """Whether hostile ties count as playing together, as they do if the user named them."""

    shown_ids: "pd.Index[str] | None" = None
    """What communities' names call the players, if not their ids."""

    def with_layers(self, layers: Sequence[Layer]) -> "Network":
        """The same players with those of these layers that have a tie."""
        return replace(self, layers=[layer for layer in layers if len(layer.members)])

    def among(self, chosen: Flags) -> "Network":
        return self if chosen.all() else self.with_layers([x.among(chosen) for x in self.layers])

    @property
    def players(self) -> "pd.Index[str]":
        return self.guilds.index

    @cached_property
    def guild_ids(self) -> "pd.Index[str]":
        return pd.Index(self.guilds.dropna().drop_duplicates().sort_values())

    @cached_property
    def guild_codes(self) -> Int32s:
        """Each player's guild as a place in `guild_ids`, or `NONE`."""
        return self.guild_ids.get_indexer(pd.Index(self.guilds)).astype(np.int32)

    def guilds_of(self, codes: NDArray[np.integer]) -> "pd.Index[str]":
        """The inverse of `guild_codes`, with `NONE` missing."""
        return self.guild_ids.take(codes, allow_fill=True, fill_value=np.nan)

    @property
    def together(self) -> list[Layer]:
        """The layers whose ties mean that players play together."""
        return [layer for layer in self.layers if self.count_hostile or not layer.hostile]

    @cached_property
    def whole(self) -> Layer:
        """All that players do together, as one layer."""
        if not self.together:
            raise NoDataError(
                f"There are only hostile ties here: {', '.join(x.activity for x in self.layers)}. "
                "Load a friendly activity, or name one with --activity to count it as friendship."
            )
        return self.layers[0] if len(self.layers) == 1 else combine(ALL, self.together)

    @property
    def layers_and_whole(self) -> list[Layer]:
        several = len(self.layers) > 1 and self.together
        return [*self.layers, self.whole] if several else [*self.layers]

    @cached_property
    def activity_counts(self) -> Int64s:
        """In how many activities each player plays together with someone."""
        counts = np.zeros(len(self.players), np.int64)
        for layer in self.together:
            counts[layer.members] += 1
        return counts

    def community_names(self, layer: Layer) -> "pd.Series[str]":
        guilds = self.guilds if self.shown_ids is None else self.guilds.set_axis(self.shown_ids)
        return name_communities(layer.communities, guilds, degrees(layer.graph))
