"""How good the communities are: on the karate club, and against Travian's alliances over time."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd

import guildgraph.api as gg
from guildgraph.analytics.communities.options import METHODS
from guildgraph.analytics.scores import nmi

from . import peers, travian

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


def tracking() -> pd.DataFrame:
    """Travian's messages in the seven-day windows that end on days 7 to 23.

    The peers start afresh in each window.
    """
    rows = []
    with travian.loaded("messages") as world:
        for method in METHODS:
            gg.detect(world=world, method=method, **travian.days(1, travian.DAYS))
            found = gg.communities(world=world).set_index("player").groupby("window_end")
            rows.append({"method": method, **_score([week["community"] for _, week in found])})
        weeks = [gg.graph(world=world, **travian.days(day - 6, day)) for day in _WEEK_ENDS]
    return pd.DataFrame(rows + peers.best_of_each(weeks, _score))


def _score(weeks: list["pd.Series[int]"]) -> dict[str, float]:
    truths = map(travian.alliances, _WEEK_ENDS)
    fits = [
        nmi(*truth.align(week, join="inner")) for truth, week in zip(truths, weeks, strict=True)
    ]
    steady = [nmi(*old.align(new, join="inner")) for old, new in pairwise(weeks)]
    return {"nmi": float(np.mean(fits)), "steadiness": float(np.mean(steady))}
