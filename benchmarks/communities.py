"""How good the communities are: against known groups, and against Travian's alliances over time."""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import guildgraph.api as gg
from guildgraph.analytics.communities.options import METHODS
from guildgraph.analytics.scores import ami, nmi

from . import peers, travian
from .worlds import scratch_worlds

_MATCH_COLUMNS = {
    "match id": "session",
    "player": "player",
    "team": "side",
    "end time": "end",
    "duration (s)": "duration",
}
_SEEDS = 100
_WEEK_ENDS = range(7, travian.DAYS + 1)


def karate() -> pd.DataFrame:
    """Modularity, as NetworkX computes it, on the unweighted club over 100 seeds."""
    club, rows = nx.karate_club_graph(), []
    for method in METHODS:
        for seed in range(_SEEDS):
            found = gg.find_communities(club, method=method, weight=None, seed=seed)
            parts = found.groupby("community")["player"].agg(set)
            rows.append((method, len(parts), nx.community.modularity(club, parts, weight=None)))
    runs = pd.DataFrame(rows, columns=["method", "parts", "modularity"]).groupby("method")
    table = runs["modularity"].describe().drop(columns=["count", "std"])
    collapsed = runs["parts"].agg(lambda parts: (parts == 1).sum())
    return table.assign(one_community=collapsed).reset_index()


def known_groups() -> pd.DataFrame:
    """AMI with the true groups of Call of Duty's league and the classic graphs."""
    rows = []
    for name, graph, truth in _graphs_with_groups():

        def score(found: list["pd.Series[int]"], truth: pd.Series = truth) -> dict[str, float]:
            return {"ami": ami(*truth.align(found[0], join="inner"))}

        for method in METHODS:
            found = gg.find_communities(graph, method=method).set_index("player")["community"]
            rows.append({"graph": name, "method": method, **score([found])})
        for *_, data in graph.edges(data=True):
            data["weight"] = data.get("weight", 1) * data.get("discount", 1)
        rows += [{"graph": name, **row} for row in peers.best_of_each([graph], score)]
    return pd.DataFrame(rows)


def _graphs_with_groups() -> Iterator[tuple[str, nx.Graph, pd.Series]]:
    folder = Path(os.environ["GUILDGRAPH_DATA"])
    with scratch_worlds() as new_world:
        for file in sorted((folder / "cwl").glob("*.csv.gz")):
            rows = pd.read_csv(file).rename(columns=_MATCH_COLUMNS)[list(_MATCH_COLUMNS.values())]
            gg.load_sessions(rows, activity="match", world=(world := new_world()))
            yield file.name, gg.graph(world=world), rows.groupby("player")["side"].last()
    club = nx.Graph(list(nx.karate_club_graph().edges))
    yield "karate", club, pd.Series(dict(nx.karate_club_graph().nodes(data="club")))
    for name in ("dolphins", "football"):
        graph = nx.Graph(nx.read_gml(folder / "graphs" / f"{name}.gml"))
        yield name, graph, pd.Series(dict(graph.nodes(data="gt")))
    email = nx.read_edgelist(folder / "graphs" / "email-Eu-core.txt", nodetype=int)
    email = nx.Graph([(a, b) for a, b in email.edges if a != b])
    labels = folder / "graphs" / "email-Eu-core-department-labels.txt"
    yield "email-Eu-core", email, pd.read_csv(labels, sep=" ", header=None, index_col=0)[1]


def tracking() -> pd.DataFrame:
    """Travian's messages in the seven-day windows that end on days 7 to 23.

    The peers start afresh in each window.
    """
    rows = []
    messages = {"world": travian.world(), "activities": "messages"}
    for method in METHODS:
        gg.detect(**messages, method=method, **travian.days(1, travian.DAYS))
        found = gg.communities(**messages).set_index("player").groupby("window_end")
        rows.append({"method": method, **_score([week["community"] for _, week in found])})
    weeks = [gg.graph(**messages, **travian.days(day - 6, day)) for day in _WEEK_ENDS]
    return pd.DataFrame(rows + peers.best_of_each(weeks, _score))


def _score(weeks: list["pd.Series[int]"]) -> dict[str, float]:
    truths = map(travian.alliances, _WEEK_ENDS)
    fits = [
        nmi(*truth.align(week, join="inner")) for truth, week in zip(truths, weeks, strict=True)
    ]
    steady = [nmi(*old.align(new, join="inner")) for old, new in pairwise(weeks)]
    return {"nmi": float(np.mean(fits)), "steadiness": float(np.mean(steady))}
