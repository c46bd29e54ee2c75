"""Random histories of small weighted graphs, and a plain model of them."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from guildgraph.analytics.communities.options import DetectionOptions
from guildgraph.analytics.communities.tracking import Tracker
from guildgraph.model.ties import UNIT, Ties

SIZE = 14
PLAYERS = [f"p{number:02}" for number in range(SIZE)]

_pairs = st.tuples(st.integers(0, SIZE - 1), st.integers(0, SIZE - 1)).filter(lambda p: p[0] < p[1])
_edits = st.dictionaries(_pairs, st.sampled_from([0, 0, 1, 1, 2, 9]), max_size=25)
histories = st.lists(_edits, min_size=1, max_size=8)
"""Each step gives some pairs a new weight. Zero removes a tie."""


def tracker_of(players, method="propagation", seed=0, unit="interactions", **options):
    return Tracker(players, unit, DetectionOptions(method, seed, **options))


def ties_of(rows):
    """From rows of source, target and weight."""
    source, target, weight = np.array(list(rows), np.int64).reshape(-1, 3).T
    return Ties(source.astype(np.int32), target.astype(np.int32), weight * UNIT)


def replay(history):
    """For each step, the change and the whole graph after it."""
    graph = nx.Graph()
    for edits in history:
        rows = []
        for (a, b), weight in edits.items():
            rows.append((a, b, weight - graph.get_edge_data(a, b, {"weight": 0})["weight"]))
            graph.add_edge(a, b, weight=weight)
            if not weight:
                graph.remove_edge(a, b)
        graph.remove_nodes_from(list(nx.isolates(graph)))
        yield ties_of(rows), graph.copy()


def churn(seed, steps=12, groups=8, size=12):
    """A longer history: planted groups whose ties are drawn again, a share at a time."""
    rng = np.random.default_rng(seed)
    pairs = np.transpose(np.triu_indices(groups * size, 1))
    chance = np.where(pairs[:, 0] // size == pairs[:, 1] // size, 0.4, 0.02)
    for share in [1, *rng.choice([0.01, 0.1, 0.5], steps - 1)]:
        weights = (rng.random(len(pairs)) < chance) * rng.integers(1, 9, len(pairs))
        drawn = rng.random(len(pairs)) < share
        yield dict(zip(map(tuple, pairs[drawn].tolist()), weights[drawn].tolist(), strict=True))


def parts(labels):
    return [set(np.flatnonzero(labels == each).tolist()) for each in np.unique(labels[labels >= 0])]
