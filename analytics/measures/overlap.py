"""How the communities of one activity overlap those of another."""

from itertools import combinations

import numpy as np
import pandas as pd

from ...model.ties import NONE
from ..network.network import Layer, Network


def shared_members(one: Layer, other: Layer) -> pd.DataFrame:
    """Each pair of communities with a common member, by falling overlap.

    Overlap is the Jaccard index: the players in both, divided by the players in either.
    """
    both = (one.communities != NONE) & (other.communities != NONE)
    span = other.communities.max() + 1
    cells, shared = np.unique(
        one.communities[both] * span + other.communities[both], return_counts=True
    )
    community, other_community = np.divmod(cells, span)
    players = np.bincount(one.communities[one.members])[community]
    other_players = np.bincount(other.communities[other.members])[other_community]
    table = pd.DataFrame(
        {
            "community": community,
            "other_community": other_community,
            "players": players,
            "other_players": other_players,
            "shared": shared,
            "overlap": shared / (players + other_players - shared),
        }
    )
    return table.sort_values(["overlap", "shared"], ascending=False, kind="stable")


def overlaps(network: Network, top: int | None) -> pd.DataFrame:
    """For each two activities, their `top` pairs of communities beside the maximum and the mean.

    The mean is over all pairs, those that share nobody included. Two activities without a common
    player get one row, which names no communities.
    """
    tables, names = [], {x.activity: network.community_names(x) for x in network.together}
    for one, other in combinations(network.together, 2):
        shared = shared_members(one, other)
        summary = {
            "activity": one.activity,
            "other_activity": other.activity,
            "maximum": shared["overlap"].to_numpy().max(initial=0),
            "mean": shared["overlap"].sum() / (one.communities.max() * other.communities.max()),
        }
        best = shared.iloc[:top].reset_index(drop=True)
        best = best.astype(dict.fromkeys(best.columns.drop("overlap"), "Int64"))
        best = best.reindex(range(max(len(best), 1)))
        best["community_name"] = best["community"].map(names[one.activity])
        best["other_community_name"] = best["other_community"].map(names[other.activity])
        tables.append(pd.DataFrame(summary, index=best.index).join(best))
    return pd.concat(tables, ignore_index=True)
