"""Who holds each guild together: the members on whom their guild-mates' ties depend most."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.tables import Shape, table
from ...model.ties import NONE
from ...model.words import counted, number, percent
from ..network.adjacency import owners
from ..network.network import Network

LEADERS: Shape = {
    "guild": TEXT,
    "player": TEXT,
    "rank": "int64",
    "contacts": "int64",
    "reliance": "float64",
    "expected": "float64",
    "followers": "object",
    "reasons": TEXT,
}

_LEAST_MEMBERS = 3
_FOLLOWS = 0.25
"""The least share of a follower's ties that is with the leader."""


def find_leaders(network: Network, top: int) -> pd.DataFrame:
    """Each guild's `top` members by `reliance`, the guilds that hang most on one player first.

    A member's reliance is the sum, over guild-mates, of the share of that mate's ties that is with
    them. So a contact who has few others counts for more than one who knows everybody. `expected`
    is the mean reliance in the guild, and members at or below it are not listed.
    """
    graph, guild = network.whole.graph, network.guild_codes
    mate, player = owners(graph), graph.indices
    total = np.bincount(mate, graph.data, len(guild))
    # One usual tie is added to each total, so that a single message makes no dependant.
    ties = pd.DataFrame(
        {
            "mate": mate,
            "player": player,
            "share": graph.data / (total[mate] + np.median(graph.data)),
        }
    )[(guild[mate] == guild[player]) & (guild[mate] != NONE)]

    by_mate = ties.groupby("mate")["share"]
    closest = ties[ties["share"] == by_mate.transform("max")].drop_duplicates("mate", keep=False)
    loyal = closest[closest["share"] >= _FOLLOWS].sort_values("share", ascending=False)
    followers = loyal.groupby("player")["mate"].agg(list)

    members = ties.groupby("player")["share"].agg(contacts="size", reliance="sum")
    members = members.assign(
        guild=guild[members.index],
        closest=closest["player"].value_counts().reindex(members.index, fill_value=0),
        only=ties["player"][by_mate.transform("size") == 1]
        .value_counts()
        .reindex(members.index, fill_value=0),
    ).sort_values("reliance", ascending=False, kind="stable")
    by_guild = members.groupby("guild")["reliance"]
    size, mean = by_guild.transform("size"), by_guild.transform("mean")
    members = members.assign(
        size=size,
        expected=mean,
        rank=by_guild.cumcount() + 1,
        lead=(by_guild.transform("max") - mean) / np.sqrt(size),
    )
    above = (members["reliance"] > mean) & ~np.isclose(members["reliance"], mean)
    found = members[above & (size >= _LEAST_MEMBERS) & (members["rank"] <= top)].reset_index()
    found = found.sort_values(["lead", "guild", "rank"], ascending=[False, True, True])
    found = found.assign(
        followers=[network.players[followers.get(x, [])].tolist() for x in found["player"]],
        player=network.players[found["player"].to_numpy()],
        guild=network.guild_ids[found["guild"].to_numpy()],
    ).reset_index(drop=True)
    return table(LEADERS, {**found, "reasons": list(map(_reasons, found.to_dict("records")))})


def _reasons(row: Mapping[Any, Any]) -> str:
    mates, followers = row["size"] - 1, len(row["followers"])
    text = (
        f"Has ties with {row['contacts']:,} of the {counted(mates, 'guild-mate')} who have any in "
        f"the guild, and takes {percent(row['reliance'] / mates)} of their ties on average, "
        f"{number(row['reliance'] / row['expected'], 1)} times the average member's share."
    )
    if row["closest"]:
        only = f", and the only one of {row['only']:,}" if row["only"] else ""
        text += f" Is the closest guild contact of {row['closest']:,}{only}."
    if followers:
        text += f" For {followers:,}, that is a quarter or more of all their ties."
    return text
