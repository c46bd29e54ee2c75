"""The detectors on a NetworkX graph, with no database."""

import logging
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..analytics.communities.partition import NONE
from ..analytics.communities.tracking import Tracker
from ..analytics.network.exchange import from_networkx

log = logging.getLogger("guildgraph")


def find_communities(
    graph: "nx.Graph[Any]",
    *,
    method: str = "propagation",
    weight: str | None = "weight",
    seed: int = 0,
) -> pd.DataFrame:
    """A row of `player` and `community` for each node, in the graph's order.

    `weight` names the edge attribute that says how strong a tie is. Direction is ignored, parallel
    edges add up, and a node without ties is a community of its own. The order in which nodes and
    edges were added does not change the result.
    """
    nodes = sorted(graph, key=lambda node: (str(node), repr(node)))
    tracker = Tracker([str(node) for node in nodes], method, seed, timed=True)
    if not tracker.update(from_networkx(graph, nodes, weight), window=0).converged:
        log.warning("The labels hit the cap on work before they came to rest.")
    labels = tracker.communities
    alone = labels == NONE
    labels[alone] = labels.max(initial=NONE) + 1 + np.arange(alone.sum())
    community = dict(zip(nodes, labels.tolist(), strict=True))
    return pd.DataFrame(
        [(node, community[node]) for node in graph], columns=["player", "community"]
    )
