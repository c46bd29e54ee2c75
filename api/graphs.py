"""A period as a NetworkX graph, and as a file for Gephi."""

import os
import re
from pathlib import Path
from typing import Unpack

import networkx as nx

from ..analytics.measures.layers import members
from ..analytics.measures.structure import pairs
from ..analytics.network.exchange import to_networkx
from ..model.errors import UsageError
from ._internal.study import Scope, studying

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graph(**scope: Unpack[Scope]) -> "nx.Graph[str]":
    """The ties of the chosen activities in a period, as one undirected graph.

    Nodes are player ids with their `community` in this graph and, if they have one, their `guild`.
    An edge's `weight` is in minutes together or in interactions.
    """
    with studying(**scope) as study:
        network = study.network
    result = to_networkx(pairs(network.whole.graph), network.whole.players)
    for player in members(network.whole, network).itertuples():
        result.nodes[str(player.player)]["community"] = player.community
        if isinstance(player.guild, str):
            result.nodes[str(player.player)]["guild"] = player.guild
    return result


def export_graph(out: str | os.PathLike[str], **scope: Unpack[Scope]) -> Path:
    """Write `graph` to a file whose name ends in `.graphml` or `.gexf`."""
    path = Path(out)
    suffix = path.suffix.lower()
    if suffix not in (".graphml", ".gexf"):
        raise UsageError(f"--out must end in .graphml or .gexf, but it is {path.name!r}.")
    result = nx.relabel_nodes(graph(**scope), _for_xml)
    guilds = nx.get_node_attributes(result, "guild")
    nx.set_node_attributes(result, {node: _for_xml(name) for node, name in guilds.items()}, "guild")
    if suffix == ".gexf":
        nx.write_gexf(result, path)
    else:
        nx.write_graphml(result, path)
    return path


def _for_xml(text: str) -> str:
    """XML cannot hold most control characters in any form, so they are spelled out."""
    return _NOT_IN_XML.sub(lambda match: ascii(match[0])[1:-1], text)
