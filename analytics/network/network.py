"""A period's activities as layers of ties. Every analysis, prediction and forecast takes this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.errors import NoDataError
from ...model.ties import Unit, common_unit
from ...model.time import DAY, UNDATED, Period
from ..communities.options import DetectionOptions
from ..compiled import Flags, Int32s, Int64s
from .adjacency import Adjacency, adjacency, degrees, pairs
from .communities import find_communities, name_communities
from .encounters import Encounters, total_ties

ALL = "all"
"""The name of the layer that combines a network's activities."""


@dataclass(frozen=True)
class Layer:
    """One activity's ties among all of `players`, most of whom may have none.

    A layer that combines activities has `encounters` for each.
    """

    activity: str
    players: "pd.Index[str]"
    encounters: Sequence[Encounters]
    unit: Unit
    hostile: bool = False
    detection: DetectionOptions = field(default_factory=DetectionOptions)

    @cached_property
    def graph(self) -> Adjacency:
        return self._adjacency(discounted=False)

    @cached_property
    def discounted(self) -> Adjacency:
        """The same pairs, with a minute among n players counting 1/(n - 1), times their lift."""
        sessions = any(len(each.stays.time) for each in self.encounters)
        return self._adjacency(discounted=True) if sessions else self.graph

    @property
    def directed(self) -> bool:
        return self.unit == "interactions"

    @cached_property
    def outgoing(self) -> Adjacency:
        """From row to column. Time together counts both ways."""
        if not self.directed:
            return self.graph
        return self._adjacency(discounted=False, directed=True)

    @cached_property
    def members(self) -> NDArray[np.intp]:
        """The players with a tie."""
        return np.flatnonzero(degrees(self.graph))

    @cached_property
    def communities(self) -> Int64s:
        """Each player's community or `NONE`. The largest is number 1."""
        ids = self.players.tolist()
        return find_communities(pairs(self.discounted), ids, self.unit, self.detection)[0]

    @cached_property
    def times(self) -> Int64s:
        """The distinct times of its encounters, in order."""
        times = [times for each in self.encounters for times in (each.times, each.stays.time)]
        # Each part is in order, so this merges. `np.unique` would hash, and take far longer.
        merged = np.sort(np.concatenate(times), kind="stable")
        return merged[np.diff(merged, prepend=-1) > 0]

    def during(self, period: Period) -> "Layer":
        return replace(self, encounters=[each.during(period) for each in self.encounters])

    def days(self) -> Iterator[tuple[int, "Layer"]]:
        """The start of each UTC day with an encounter, and that day's layer."""
        days = self.times[self.times != UNDATED] // DAY * DAY
        for day in days[np.diff(days, prepend=-1) > 0].tolist():
            yield day, self.during(Period(day, day + DAY))

    def among(self, chosen: Flags) -> "Layer":
        """The ties between two chosen players."""
        return replace(self, encounters=[each.among(chosen) for each in self.encounters])

    def at_least(self, interactions: float) -> "Layer":
        """The ties of the pairs with this many interactions or more. Time together is all kept."""
        if not (self.directed and interactions):
            return self
        kept = []
        for each in self.encounters:
            if len(each.ties):
                enough = self.graph[each.ties.source, each.ties.target] >= interactions
                each = replace(each, times=each.times[enough], ties=each.ties[enough])
            if len(ties := each.links.ties):
                enough = self.graph[ties.source, ties.target] >= interactions
                each = replace(each, links=each.links.take(enough))
            kept.append(each)
        return replace(self, encounters=kept)

    def _adjacency(self, *, discounted: bool, directed: bool = False) -> Adjacency:
        ties = total_ties(self.encounters, len(self.players), self.unit, discounted=discounted)
        return adjacency(ties, len(self.players), directed=directed)


def combine(name: str, layers: Sequence[Layer]) -> Layer:
    """Several activities as one layer."""
    encounters = [each for layer in layers for each in layer.encounters]
    unit, first = common_unit(layer.unit for layer in layers), layers[0]
    return Layer(name, first.players, encounters, unit, detection=first.detection)


@dataclass(frozen=True)
class Network:
    guilds: "pd.Series[str]"
    """Each player's guild or a missing value, indexed by the layers' `players`."""

    layers: Sequence[Layer]
    """Each has a tie."""

    count_hostile: bool = False
    """Whether hostile ties count as playing together, as they do if the user named them."""

    def with_layers(self, layers: Sequence[Layer]) -> "Network":
        """The same players with those of these layers that have a tie."""
        return replace(self, layers=[layer for layer in layers if len(layer.members)])

    def since(self, start: int) -> "Network":
        """Without earlier encounters. Undated ties are in every period."""
        dated = [bool(layer.times.any()) and layer.times[0] < start for layer in self.layers]
        layers = zip(self.layers, dated, strict=True)
        return self.with_layers([x.during(Period(start)) if cut else x for x, cut in layers])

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
        return name_communities(layer.communities, self.guilds, degrees(layer.graph))
