"""Networks to and from NetworkX, where one interaction or one minute together weighs 1."""

import logging
import re
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any, get_args

import networkx as nx
import numpy as np
import pandas as pd

from ...model.errors import InputError
from ...model.ties import NONE, UNIT, Ties, Unit
from ..communities.options import DetectionOptions
from .adjacency import pairs
from .communities import find_communities
from .network import Network

log = logging.getLogger("guildgraph")

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HEAVIEST = 1e9
"""Sums of many weights up to this fit 64 bits."""


def to_networkx(network: Network) -> "nx.Graph[str]":
    """All that players do together, with their guilds and communities."""
    layer, ids = network.whole, network.players.to_numpy(object)
    names = network.community_names(layer).to_dict()
    graph: nx.Graph[str] = nx.Graph(unit=layer.unit)
    for player, guild in zip(layer.members, network.guilds.iloc[layer.members], strict=True):
        community = int(layer.communities[player])
        graph.add_node(ids[player], community=community, community_name=names[community])
        if isinstance(guild, str):
            graph.nodes[ids[player]]["guild"] = guild
    ties = pairs(layer.graph)
    weights, discounts = ties.weight / UNIT, pairs(layer.discounted).weight / ties.weight
    edges = (
        {"weight": weight, "discount": discount}
        for weight, discount in zip(weights.tolist(), discounts.tolist(), strict=True)
    )
    graph.add_edges_from(zip(ids[ties.source], ids[ties.target], edges, strict=True))
    return graph


def for_xml(graph: "nx.Graph[str]") -> "nx.Graph[str]":
    """A copy with control characters spelled out, since XML cannot hold most in any form."""

    def spelled(text: str) -> str:
        return _NOT_IN_XML.sub(lambda match: ascii(match[0])[1:-1], text)

    graph = nx.relabel_nodes(graph, spelled)
    for _, data in graph.nodes(data=True):
        data |= {key: spelled(value) for key, value in data.items() if isinstance(value, str)}
    return graph


def from_networkx(
    graph: "nx.Graph[Any]", nodes: Sequence[Hashable], weight: str | None = "weight"
) -> tuple[Ties, Unit]:
    """The edges, between indices into `nodes`. An edge without the attribute weighs 1.

    A graph from `to_networkx` gets its discounted ties back exactly. Other weights may be on any
    scale, so only their ratios are kept.
    """
    index = {node: number for number, node in enumerate(nodes)}
    found = {key for *_, data in graph.edges(data=True) for key in data}
    if graph.number_of_edges() and weight not in {None, "weight", *found}:
        raise InputError(
            f"No edge has the attribute {weight!r}. They have: "
            f"{', '.join(sorted(map(str, found))) or 'none'}. Pass weight=None to ignore weights."
        )
    ours = weight == "weight" and graph.graph.get("unit") in get_args(Unit)
    rows = []
    for source, target, data in graph.edges(data=True):
        value = 1 if weight is None else data.get(weight, 1)
        if not (isinstance(value, Real) and 0 <= float(value) < np.inf):
            raise InputError(
                f"The edge {source!r} - {target!r} has {weight} {value!r}, but weights must be "
                "finite numbers, zero or more. Pass weight=None to ignore them."
            )
        if value and source != target:
            discount = data.get("discount", 1) if ours else 1
            rows.append((index[source], index[target], float(value), discount))
    sources, targets, values, discounts = np.array(rows).reshape(-1, 4).T
    exact = ours and np.array_equal(values, np.rint(values * UNIT) / UNIT)
    values = values * discounts
    if len(values) and not (exact and values.max() <= _HEAVIEST):
        values = values / max(float(np.median(values)), values.max() / _HEAVIEST)
    return Ties.counted(sources, targets, values), graph.graph["unit"] if ours else "relative"


def graph_communities(
    graph: "nx.Graph[Any]", weight: str | None, options: DetectionOptions
) -> pd.DataFrame:
    """Each node and its community, in the graph's order. A node without ties is one of its own."""
    nodes = sorted(graph, key=lambda node: (str(node), repr(node)))
    ties, unit = from_networkx(graph, nodes, weight)
    labels, converged = find_communities(ties, [str(node) for node in nodes], unit, options)
    if not converged:
        log.warning("The labels hit the cap on work before they came to rest.")
    alone = labels == NONE
    labels[alone] = labels.max(initial=0) + 1 + np.arange(alone.sum())
    community = dict(zip(nodes, labels.tolist(), strict=True))
    rows = [(node, community[node]) for node in graph]
    return pd.DataFrame(rows, columns=["player", "community"])
