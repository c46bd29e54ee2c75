"""Tables that describe each layer, each community and each guild's place in a layer."""

import numpy as np
import pandas as pd

from ...model.ties import Ties
from ..scores import modularity
from .guild_fit import guild_fit, guild_makeup, shuffled_guild_fit
from .network import NONE, Layer, Network
from .structure import adjacency, among, components, local_clustering, mean_path, pairs, sample


def describe_layers(network: Network) -> pd.DataFrame:
    """A row for each activity and, if there are several, one for all together."""
    return pd.DataFrame([_describe(layer, network) for layer in network.layers_and_whole])


def _describe(layer: Layer, network: Network) -> dict[str, object]:
    graph = among(layer.graph, layer.members)
    pieces, largest = components(graph)
    fit = guild_fit(layer.communities, network.guild_codes)
    chance = shuffled_guild_fit(layer.communities, network.guild_codes, layer.seed)
    return {
        "activity": layer.activity,
        "players": len(layer.members),
        "ties": graph.nnz // 2,
        "components": pieces,
        "largest_component": len(largest),
        "mean_path": mean_path(among(graph, largest), layer.seed),
        "clustering": local_clustering(layer.graph, sample(layer.members, layer.seed)).mean(),
        "communities": layer.communities.max(),
        "modularity": modularity(pairs(layer.graph), layer.communities),
        "guilded": np.count_nonzero(network.guild_codes[layer.members] != NONE),
        "guild_coefficient": fit.coefficient,
        "guild_coefficient_shuffled": chance.coefficient,
        "main_guild_share": fit.share,
        "main_guild_share_shuffled": chance.share,
    }


def describe_communities(network: Network) -> pd.DataFrame:
    """A row for each community of each layer, the largest first."""
    tables = [
        guild_makeup(layer.communities, network.guilds).assign(clustering=_inner_clustering(layer))
        for layer in network.layers_and_whole
    ]
    activities = [layer.activity for layer in network.layers_and_whole]
    return pd.concat(tables, keys=activities, names=["activity"]).reset_index()


def _inner_clustering(layer: Layer) -> "pd.Series[float]":
    """Each community's mean clustering, counting only the ties inside it."""
    ties, communities = pairs(layer.graph), layer.communities
    inner = adjacency(ties[communities[ties.source] == communities[ties.target]], len(communities))
    by_community = layer.members[np.argsort(communities[layer.members], kind="stable")]
    groups = np.split(by_community, np.flatnonzero(np.diff(communities[by_community])) + 1)
    chosen = np.concatenate([sample(group, layer.seed) for group in groups])
    return pd.Series(local_clustering(inner, chosen)).groupby(communities[chosen]).mean()


def members(layer: Layer, network: Network) -> pd.DataFrame:
    """The layer's players, each with their guild, community and total weight of ties."""
    everyone = pd.DataFrame(
        {
            "player": network.players,
            "guild": network.guilds.array,
            "community": layer.communities,
            "weight": layer.graph.sum(axis=1),
        }
    )
    return everyone.iloc[layer.members]


def community_ties(layer: Layer) -> pd.DataFrame:
    """The total weight of the ties between each two communities that have any."""
    ties = pairs(layer.graph)
    ends = layer.communities.astype(np.int32)
    between = Ties(ends[ties.source], ends[ties.target], ties.weight)
    between = pairs(adjacency(between, ends.max() + 1))
    return pd.DataFrame(
        {"source": between.source, "target": between.target, "weight": between.weight}
    )
