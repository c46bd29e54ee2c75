"""Tables that describe a network, its layers, their communities and their members."""

import numpy as np
import pandas as pd

from ...model.tables import by_activity
from ...model.ties import NONE, Ties
from ..network.adjacency import adjacency, among, degrees, pairs
from ..network.network import Layer, Network
from ..scores import modularity
from .guild_fit import guild_fit, guild_makeup, shuffled_guild_fit
from .structure import components, local_clustering, mean_path, sample


def describe_layers(network: Network) -> pd.DataFrame:
    """A row for each activity and, if there are several, one for all the friendly ones together."""
    return pd.DataFrame([_describe(layer, network) for layer in network.layers_and_whole])


def _describe(layer: Layer, network: Network) -> dict[str, object]:
    graph, seed = among(layer.graph, layer.members), layer.detection.seed
    pieces, largest = components(graph)
    fit = guild_fit(layer.communities, network.guild_codes)
    chance = shuffled_guild_fit(layer.communities, network.guild_codes, seed)
    return {
        "activity": layer.activity,
        "players": len(layer.members),
        "ties": graph.nnz // 2,
        "components": pieces,
        "largest_component": len(largest),
        "mean_path": mean_path(among(graph, largest), seed),
        "clustering": local_clustering(layer.graph, sample(layer.members, seed)).mean(),
        "communities": layer.communities.max(),
        "modularity": modularity(pairs(layer.discounted), layer.communities),
        "guilded": np.count_nonzero(network.guild_codes[layer.members] != NONE),
        "guild_coefficient": fit.coefficient,
        "guild_coefficient_shuffled": chance.coefficient,
        "main_guild_share": fit.share,
        "main_guild_share_shuffled": chance.share,
        "stance": "hostile" if layer.hostile else "friendly",
    }


def describe_communities(network: Network) -> pd.DataFrame:
    """A row for each community of each layer, the largest first."""
    tables = {
        x.activity: community_makeup(x, network).join(_inner_clustering(x), on="community")
        for x in network.layers_and_whole
    }
    table = by_activity(tables)
    return table.assign(community_name=table.pop("community_name"))


def community_makeup(layer: Layer, network: Network) -> pd.DataFrame:
    makeup = guild_makeup(layer.communities, network.guilds)
    return makeup.assign(community_name=network.community_names(layer)).reset_index()


def _inner_clustering(layer: Layer) -> "pd.Series[float]":
    """Each community's mean clustering, counting only the ties inside it."""
    ties, communities = pairs(layer.graph), layer.communities
    inner = adjacency(ties[communities[ties.source] == communities[ties.target]], len(communities))
    by_community = layer.members[np.argsort(communities[layer.members], kind="stable")]
    groups = np.split(by_community, np.flatnonzero(np.diff(communities[by_community])) + 1)
    chosen = np.concatenate([sample(group, layer.detection.seed) for group in groups])
    return (
        pd.Series(local_clustering(inner, chosen), name="clustering")
        .groupby(communities[chosen])
        .mean()
    )


def members(layer: Layer, network: Network) -> pd.DataFrame:
    """The layer's players, each with their guild and community."""
    everyone = network.guilds.rename_axis("player").reset_index(name="guild")
    return everyone.assign(community=layer.communities).iloc[layer.members]


def community_ties(layer: Layer) -> pd.DataFrame:
    """The total weight of the ties between each two communities that have any."""
    ties = pairs(layer.graph)
    ends = layer.communities.astype(np.int32)
    between = Ties(ends[ties.source], ends[ties.target], ties.weight)
    between = pairs(adjacency(between, ends.max() + 1))
    return pd.DataFrame(
        {"source": between.source, "target": between.target, "weight": between.weight}
    )


def distributions(network: Network) -> pd.DataFrame:
    """How many guilds have each size, and how many players each degree."""
    values = {
        "guild_size": np.bincount(network.guild_codes[network.guild_codes != NONE]),
        "degree": degrees(network.whole.graph)[network.whole.members],
    }
    counts = {name: pd.Series(each).value_counts().sort_index() for name, each in values.items()}
    return pd.concat(counts, names=["measure", "value"]).reset_index(name="count")
