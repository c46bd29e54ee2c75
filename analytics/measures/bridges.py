"""The players who join the layers, and what comes apart without them.

A bridge is a player with ties in two or more activities.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.frames import TEXT
from ...model.ties import NONE
from ..chance.shuffles import permutation_within
from ..network.adjacency import among, degrees
from ..network.network import Network
from .structure import components, cut_off, mean_path


def bridge_players(network: Network) -> pd.DataFrame:
    """The bridges, those on whom most depends first."""
    graph = network.whole.graph
    _, largest = components(graph)
    stranded = np.zeros(len(network.players), np.int64)
    stranded[largest] = cut_off(among(graph, largest))
    bridges = np.flatnonzero(network.activity_counts > 1)
    numbers, names = [], []
    for layer in network.together:
        community = pd.Series(layer.communities[bridges])
        community = community[community != NONE]
        numbers.append(f"{layer.activity} #" + community.astype(TEXT))
        names.append(f"{layer.activity}: " + community.map(network.community_names(layer)))
    table = pd.DataFrame(
        {
            "player": network.players[bridges],
            "guild": network.guilds.array[bridges],
            "activities": network.activity_counts[bridges],
            "communities": _joined(numbers, ", "),
            "contacts": degrees(graph)[bridges],
            "sole_links": _sole_links(network)[bridges],
            "cut_off": stranded[bridges],
            "community_names": _joined(names, "; "),
        }
    )
    ranking = ["cut_off", "sole_links", "contacts"]
    return table.sort_values(ranking, ascending=False, kind="stable", ignore_index=True)


def _joined(parts: "list[pd.Series[str]]", separator: str) -> "pd.Series[str]":
    return (pd.concat(parts) + separator).groupby(level=0).sum().str.removesuffix(separator)


def _sole_links(network: Network) -> NDArray[np.int64]:
    """For each player, the pairs of communities that have no other member in common."""
    links = np.zeros(len(network.players), np.int64)
    for one, other in combinations(network.together, 2):
        both = np.intersect1d(one.members, other.members, assume_unique=True)
        cells = one.communities[both] * (other.communities.max() + 1) + other.communities[both]
        _, first, shared = np.unique(cells, return_index=True, return_counts=True)
        links[both[first[shared == 1]]] += 1
    return links


def bridge_impact(network: Network) -> pd.DataFrame:
    """The whole network as it is, without its bridges, and without as many players at random.

    Any network frays when it loses its busiest players, so those drawn have as many contacts as the
    bridges, to within a quarter. The last row is the one to compare with.
    """
    whole, seed = network.whole, network.whole.detection.seed
    others = np.flatnonzero(network.activity_counts == 1)
    alike = (np.log(degrees(whole.graph)[whole.members]) / np.log(1.25)).astype(np.int64)
    drawn = whole.members[permutation_within(alike, np.random.default_rng(seed))]
    by_chance = whole.members[network.activity_counts[drawn] == 1]
    remaining = {"nobody": whole.members, "bridges": others, "random": by_chance}
    rows = []
    for removed, players in remaining.items():
        graph = among(whole.graph, players)
        pieces, largest = components(graph)
        path = mean_path(among(graph, largest), seed)
        rows.append((removed, len(players), pieces, len(largest), path))
    columns = ["removed", "players", "components", "largest_component", "mean_path"]
    return pd.DataFrame(rows, columns=columns)
