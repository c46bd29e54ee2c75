"""What the guild game is played on: a network's ties as closeness, its roster and its skills."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import add

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from ...model.errors import NoDataError
from ...model.ties import NONE, Ties
from ...model.time import FOREVER, UNDATED, Period
from ..compiled import Floats, Int32s
from ..network.adjacency import Adjacency, degrees, pairs, reweigh, shared_neighbours
from ..network.network import Layer, Network

log = logging.getLogger("guildgraph")

_SLICES = 7
"""A period is cut into this many equal slices, so that regular and recent ties can count more."""

_HALF_LIFE, _CO_PLAY_HALF_LIFE = 2, 3
"""In slices. Players change guilds, and a prediction is for the period's end."""

_KNOWN_TIE, _KNOWN_CO_PLAY = 7.0, 1.0
"""The extra weight of a tie to a guild's only known member, whose guild is not a guess. It is less
in sessions, where a guest is tied to a whole team."""


@dataclass(frozen=True, slots=True)
class GameInputs:
    """Derived once from a network for any number of games. Small enough to send to a cluster."""

    roster: Int32s
    contacts: Adjacency
    """Who is tied to whom in any activity."""
    closeness: Mapping[str, Adjacency]
    """By activity. Each averages one."""
    discounted: Mapping[str, Adjacency]
    """By activity, the ties that communities are found in."""
    sessions: Mapping[str, csr_array]
    """The attendance of each activity whose ties are time together."""
    weights: Mapping[str, float]
    """The user's weights of activities. If there are none, they are learned."""
    levels: Floats | None
    """A row of skills for each player, with NaN where one is missing."""

    @classmethod
    def of(
        cls,
        network: Network,
        weights: Mapping[str, float] | None = None,
        levels: Floats | None = None,
    ) -> "GameInputs":
        contacts, layers = network.whole.graph, sorted(network.together, key=lambda x: x.activity)
        closeness = {layer.activity: _closeness(layer) for layer in layers}
        discounted = {layer.activity: layer.discounted for layer in layers}
        sessions = {
            layer.activity: hstack(
                [x.stays.attendance(len(layer.players)) for x in layer.encounters], "csr"
            )
            for layer in layers
            if layer.unit == "minutes"
        }
        roster = network.guild_codes
        return cls(roster, contacts, closeness, discounted, sessions, weights or {}, levels)

    def blend(self, seeds: Int32s, weights: Mapping[str, float]) -> Adjacency:
        """Ties to known members count more, and the more so the fewer a guild has on average."""
        known, parts = seeds != NONE, []
        scarcity = np.sqrt(len(np.unique(seeds[known])) / max(known.sum(), 1))
        for name, weight in weights.items():
            graph = self.closeness[name]
            extra = scarcity * (_KNOWN_CO_PLAY if name in self.sessions else _KNOWN_TIE)
            to_known = np.repeat(known, degrees(graph)) | known[graph.indices]
            parts.append(reweigh(graph, weight * graph.data * (1 + extra * to_known)))
        return reduce(add, parts)

    def ties(self, weights: Mapping[str, float]) -> Ties:
        """All `discounted` ties, each activity's scaled to a mean of its weight."""
        best = max(weights.values())
        parts = (x * (weights[name] / best / x.data.mean()) for name, x in self.discounted.items())
        return pairs(reduce(add, parts))

    def co_play(self, weights: Mapping[str, float]) -> float:
        """The part of all closeness that comes from sessions, under these weights."""
        totals = {name: weight * self.closeness[name].nnz for name, weight in weights.items()}
        return sum(totals[name] for name in sorted(self.sessions)) / sum(totals.values())


def _closeness(layer: Layer) -> Adjacency:
    """As in the paper, a tie is worth more for each neighbour that its ends share."""
    dated = layer.times[layer.times != UNDATED]
    first, last = (dated[0], dated[-1]) if len(dated) else (UNDATED, UNDATED)
    bounds = first + (last - first) * np.arange(1, _SLICES) // _SLICES
    edges = np.maximum([UNDATED, *bounds, FOREVER], UNDATED + 1).tolist()
    *older, newest = (layer.during(Period(start, end)).discounted for start, end in pairwise(edges))
    undated, slices = layer.during(Period(end=UNDATED + 1)).graph, []
    # A long exchange says little more than one message does. Time together says somewhat more.
    power, half_life = (0.5, _CO_PLAY_HALF_LIFE) if layer.unit == "minutes" else (0.25, _HALF_LIFE)
    for age, graph in enumerate([newest + undated, *reversed(older)]):
        slices.append(reweigh(graph, graph.data**power * 0.5 ** (age / half_life)))
    steady = reduce(add, slices)
    closeness = steady.data * (1 + shared_neighbours(steady))
    return reweigh(steady, closeness / closeness.mean())


def skill_levels(network: Network, attributes: pd.DataFrame, names: Sequence[str]) -> Floats:
    """A row of the named attributes for each player, or else of all numeric ones."""
    loaded = attributes.select_dtypes("number").astype("float64")
    loaded = loaded.replace([np.inf, -np.inf], np.nan).dropna(axis="columns", how="all")
    if loaded.columns.empty:
        raise NoDataError(
            "This world has no skills. Load numeric attributes with "
            "`guildgraph load players` first."
        )
    for name in names:
        if name not in loaded:
            raise NoDataError(
                f"This world has no numeric attribute {name!r}. "
                f"--attribute may be: {', '.join(loaded.columns)}."
            )
    levels: Floats = (
        loaded[sorted(set(names or loaded.columns))].reindex(network.players).to_numpy()
    )
    missing = np.isnan(levels[degrees(network.whole.graph) > 0])
    if none := int(missing.all(axis=1).sum()):
        log.warning("%d player(s) have no skills, and are placed by their ties alone.", none)
    if some := int(missing.any(axis=1).sum()) - none:
        log.warning("%d player(s) lack some skills, and count as average in those.", some)
    return levels
