"""The players who join the layers, and what comes apart without them.

A bridge is a player with ties in two or more activities.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .network import NONE, Network
from .structure import among, components, cut_off, degrees, mean_path


def bridge_players(network: Network) -> pd.DataFrame:
    """The bridges, those on whom most depends first."""
    graph = network.whole.graph
    _, largest = components(graph)
    stranded = np.zeros(len(network.players), np.int64)
    stranded[largest] = cut_off(among(graph, largest))
    bridges = np.flatnonzero(network.activity_counts > 1)
    communities = [
        ", ".join(
            f"{layer.activity} #{layer.communities[player]}"
            for layer in network.layers
            if layer.communities[player] != NONE
        )
        for player in bridges
    ]
    table = pd.DataFrame(
        {
            "player": network.players[bridges],
            "guild": network.guilds.array[bridges],
            "activities": network.activity_counts[bridges],
            "communities": pd.array(communities, dtype="str"),
            "contacts": degrees(graph)[bridges],
            "sole_links": _sole_links(network)[bridges],
            "cut_off": stranded[bridges],
        }
    )
    ranking = ["cut_off", "sole_links", "contacts"]
    return table.sort_values(ranking, ascending=False, kind="stable", ignore_index=True)


def _sole_links(network: Network) -> NDArray[np.int64]:
    """For each player, the pairs of communities that have no other member in common."""
    links = np.zeros(len(network.players), np.int64)
    for one, other in combinations(network.layers, 2):
        both = np.intersect1d(one.members, other.members, assume_unique=True)
        cells = one.communities[both] * (other.communities.max() + 1) + other.communities[both]
        _, first, shared = np.unique(cells, return_index=True, return_counts=True)
        links[both[first[shared == 1]]] += 1
    return links


def bridge_impact(network: Network) -> pd.DataFrame:
    """The whole network as it is, without its bridges, and without as many players at random.

    Any network frays when it loses many players, so the last row is the one to compare with.
    """
    whole = network.whole
    others = np.flatnonzero(network.activity_counts == 1)
    by_chance = np.random.default_rng(whole.seed).choice(whole.members, len(others), replace=False)
    remaining = {"nobody": whole.members, "bridges": others, "random": np.sort(by_chance)}
    rows = []
    for removed, players in remaining.items():
        graph = among(whole.graph, players)
        pieces, largest = components(graph)
        rows.append(
            {
                "removed": removed,
                "players": len(players),
                "components": pieces,
                "largest_component": len(largest),
                "mean_path": mean_path(among(graph, largest), whole.seed),
            }
        )
    return pd.DataFrame(rows)
