"""The detectors' kernels on LFR graphs, beside NetworKit, igraph and GDS.

From scratch, everyone starts with the graph already in their own format. Ours also makes its
communities connected and gives them ids. An update includes changing the graph.
"""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import igraph
import networkit as nk
import numpy as np
import pandas as pd

from guildgraph.analytics.communities.options import DetectionOptions
from guildgraph.analytics.communities.tracking import Tracker
from guildgraph.analytics.scores import nmi
from guildgraph.model.ties import Ties

from . import gds
from .lfr import Planted, lfr
from .timing import Contender, Work, compare, ready

EDGES = (2_000_000, 20_000_000)
CHANGED = 0.001
_LONG_RUN = 500
"""Enough updates for every community to be labelled afresh."""

_EDGES_A_RESOLUTION = 20_000
"""The peers' resolution grows with the graph, since the planted communities keep their size. On
2 million edges their NMI is 0.85 at resolution 1, 0.98 at 10, and 1.00 at 100 and 300."""

_CORES = os.cpu_count() or 1


def plain() -> pd.DataFrame:
    """Plain propagation from scratch, which is `pang-chen` on its first window."""

    def contest(planted: Planted) -> pd.DataFrame:
        with gds.projected(planted.ties) as name:
            contenders = {
                "pang-chen": _from_scratch(planted, "pang-chen"),
                "NetworKit PLP": ready(_run, nk.community.PLP, _networkit(planted.ties)),
                "igraph fast propagation": ready(
                    igraph.GraphBase.community_label_propagation, _igraph(planted), variant="fast"
                ),
                "GDS": ready(gds.propagate, name, _CORES),
            }
            return _compare(contenders, planted)

    return _by_size(contest)


def default() -> pd.DataFrame:
    """The default method from scratch, beside the modularity methods."""

    def contest(planted: Planted) -> pd.DataFrame:
        leiden = _igraph(planted).community_leiden
        resolution = len(planted.ties) / _EDGES_A_RESOLUTION
        contenders = {
            "propagation": _from_scratch(planted, "propagation"),
            "NetworKit PLM": ready(
                _run, nk.community.PLM, _networkit(planted.ties), gamma=resolution
            ),
            "igraph Leiden": ready(leiden, "modularity", resolution=resolution, n_iterations=1),
        }
        return _compare(contenders, planted)

    return _by_size(contest)


def update() -> pd.DataFrame:
    """A change of 0.1% of the edges, half removed and half added.

    `long_run_seconds` is the mean over many updates, since the default puts some work off.
    """

    def contest(planted: Planted) -> pd.DataFrame:
        ours = {method: _Following(planted, method) for method in ("propagation", "pang-chen")}
        contenders: dict[str, Contender] = {name: each.next for name, each in ours.items()}
        contenders["NetworKit PLP, warm"] = _Networkit(planted, warm=True).next
        contenders["NetworKit PLP from scratch"] = _Networkit(planted, warm=False).next
        table = _compare(contenders, planted)
        means = {name: each.mean_seconds(_LONG_RUN) for name, each in ours.items()}
        return table.assign(long_run_seconds=table["contender"].map(means))

    return _by_size(contest)


class _Following:
    def __init__(self, planted: Planted, method: str) -> None:
        first, changes = _changes(planted)
        self._changes = enumerate(changes, start=1)
        self._tracker = Tracker(planted.players, "interactions", DetectionOptions(method))
        self._tracker.update(first, window=0)

    def next(self) -> Work:
        window, change = next(self._changes)
        return lambda: (self._tracker.update(change, window), self._tracker)[1]

    def mean_seconds(self, updates: int) -> float:
        start = time.perf_counter()
        for window, change in islice(self._changes, updates):
            self._tracker.update(change, window)
        return (time.perf_counter() - start) / updates


class _Networkit:
    def __init__(self, planted: Planted, *, warm: bool) -> None:
        first, self._changes = _changes(planted)
        self._graph, self._warm = _networkit(first), warm
        self._last = _run(nk.community.PLP, self._graph)

    def next(self) -> Work:
        change = next(self._changes)
        added, removed = change[change.weight > 0], change[change.weight < 0]
        pairs = list(zip(removed.source.tolist(), removed.target.tolist(), strict=True))
        return partial(self._update, _ends(added), pairs)

    def _update(self, added: Any, removed: list[tuple[int, int]]) -> Any:
        self._graph.addEdges(added)
        for pair in removed:
            self._graph.removeEdge(*pair)
        start = {"baseClustering": self._last} if self._warm else {}
        self._last = _run(nk.community.PLP, self._graph, **start)
        return self._last


def _changes(planted: Planted) -> tuple[Ties, Iterator[Ties]]:
    """The graph less a few edges, and changes that each put those back and take the next few."""
    ties, few = planted.ties, round(len(planted.ties) * CHANGED / 2)
    starts = range(0, len(ties) - 2 * few, few)
    return ties[few:], (
        Ties.join([ties[at : at + few], -ties[at + few : at + 2 * few]]) for at in starts
    )


def _from_scratch(planted: Planted, method: str) -> Contender:
    def prepare() -> Work:
        tracker = Tracker(planted.players, "interactions", DetectionOptions(method))
        whole = tracker.graph.apply(planted.ties)
        return lambda: (tracker.follow(whole, window=0), tracker)[1]

    return prepare


def _run(algorithm: Any, graph: nk.Graph, **options: Any) -> nk.Partition:
    detector = algorithm(graph, **options)
    detector.run()
    return detector.getPartition()


def _networkit(ties: Ties) -> nk.Graph:
    graph = nk.Graph(int(max(ties.source.max(), ties.target.max())) + 1)
    graph.addEdges(_ends(ties))
    return graph


def _ends(ties: Ties) -> Any:
    return ties.source.astype(np.uint64), ties.target.astype(np.uint64)


def _igraph(planted: Planted) -> igraph.Graph:
    ends = np.column_stack([planted.ties.source, planted.ties.target])
    return igraph.Graph(len(planted.truth), ends)


def _labels(result: Any) -> Any:
    match result:
        case Tracker():
            return result.communities
        case nk.Partition():
            return result.getVector()
        case igraph.VertexClustering():
            return result.membership
        case list():
            return result
        case _:
            return gds.labels(result, _CORES)


def _compare(contenders: dict[str, Contender], planted: Planted) -> pd.DataFrame:
    repeats = 5 if len(planted.ties) < 5_000_000 else 3
    return compare(
        contenders,
        repeats=repeats,
        quality=lambda result: {"nmi": nmi(planted.truth, _labels(result))},
    )


def _by_size(contest: Callable[[Planted], pd.DataFrame]) -> pd.DataFrame:
    graphs = map(lfr, EDGES)
    tables = {len(planted.ties): contest(planted) for planted in graphs}
    return pd.concat(tables, names=["edges"]).reset_index(level="edges")
