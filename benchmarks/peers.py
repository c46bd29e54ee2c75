"""igraph's community methods, with every weighting of the ties that ours use and their settings."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import igraph
import networkx as nx
import numpy as np
import pandas as pd

RESOLUTIONS = (0.5, 1, 2, 4, 8, 16, 32)

_Method = Callable[[igraph.Graph, list[float]], igraph.VertexClustering]


def _leiden(resolution: float, graph: igraph.Graph, weights: list[float]) -> igraph.Clustering:
    return graph.community_leiden("modularity", weights, resolution=resolution)


_METHODS: list[tuple[str, str, _Method]] = [
    ("igraph label propagation", "", igraph.Graph.community_label_propagation),
    ("igraph Infomap", "", partial(igraph.Graph.community_infomap, trials=1)),
    *(("igraph Leiden", f", resolution {each}", partial(_leiden, each)) for each in RESOLUTIONS),
]


def best_of_each(
    graphs: list["nx.Graph[str]"], score: Callable[[list["pd.Series[int]"]], dict[str, float]]
) -> list[dict[str, object]]:
    """A row for each peer, at the setting with the highest first score over these graphs."""
    igraph.set_random_number_generator(random.Random(0))
    converted = [igraph.Graph.from_networkx(graph, "name") for graph in graphs]
    weightings = [dict(_weightings(graph)) for graph in converted]
    best: dict[str, tuple[str, dict[str, float]]] = {}
    for (name, setting, method), ties in product(_METHODS, weightings[0]):
        labels = [
            pd.Series(method(graph, weights[ties]).membership, graph.vs["name"])
            for graph, weights in zip(converted, weightings, strict=True)
        ]
        scores = score(labels)
        if name not in best or list(scores.values()) > list(best[name][1].values()):
            best[name] = ties + setting, scores
    return [{"method": name, "setting": how, **scores} for name, (how, scores) in best.items()]


def _weightings(graph: igraph.Graph) -> Iterator[tuple[str, list[float]]]:
    """`propagation` takes a root of each weight, and `game` multiplies it by shared neighbours."""
    weight = np.array(graph.es["weight"] if graph.is_weighted() else [1] * graph.ecount(), float)
    near = [set(others) for others in graph.get_adjlist()]
    shared = 0.5 + np.array([len(near[a] & near[b]) for a, b in graph.get_edgelist()])
    for power in (0, 0.25, 0.5, 1) if np.ptp(weight) else (0,):
        yield f"weight^{power}", (weight**power).tolist()
        yield f"weight^{power} x shared neighbours", (weight**power * shared).tolist()
