"""Who holds each guild together: the members on whom their guild-mates' ties depend most."""

from collections.abc import Mapping
from functools import reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ...model.frames import TEXT
from ...model.tables import Shape, table
from ...model.ties import NONE
from ...model.time import Period
from ...model.words import counted, number, percent
from ..chance.significance import discoveries, p_sum_at_least
from ..compiled import Floats, Int32s, distinct
from ..network.adjacency import Adjacency, owners
from ..network.network import Layer, Network
from .daily_ties import daily_ties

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
    them. So a contact who has few others counts for more than one who knows everybody. A tie weighs
    what its weaker direction does, so a circular letter makes none. `expected` is the mean reliance
    in the guild. Only those are listed to whom their mates turn more than chance explains.
    """
    layers, guild = network.together or [network.whole], network.guild_codes
    sent = [_sent(layer) for layer in layers]
    graph = reduce(add, (each.minimum(each.T) for each in sent))
    if not graph.nnz:
        return table(LEADERS)
    ties = _shares(graph, guild)

    by_mate = ties.groupby("mate")["share"]
    closest = ties[ties["share"] == by_mate.transform("max")].drop_duplicates("mate", keep=False)
    loyal = closest[closest["share"] >= _FOLLOWS].sort_values("share", ascending=False)
    followers = loyal.groupby("player")["mate"].agg(list)

    ties = ties.assign(closest=ties.index.isin(closest.index), only=by_mate.transform("size") == 1)
    members = ties.groupby("player").agg(
        contacts=("share", "size"),
        reliance=("share", "sum"),
        closest=("closest", "sum"),
        only=("only", "sum"),
    )
    members = members.assign(guild=guild[members.index])
    members = members.sort_values("reliance", ascending=False, kind="stable")
    by_guild = members.groupby("guild")["reliance"]
    size, mean = by_guild.transform("size"), by_guild.transform("mean")
    lead = (by_guild.transform("max") - mean) / np.sqrt(size)
    members = members.assign(size=size, expected=mean, lead=lead)[size >= _LEAST_MEMBERS]
    chosen = discoveries(_p_values(layers, reduce(add, sent), guild)[members.index])
    members = members[chosen & (members["reliance"] > members["expected"])]
    members = members.assign(rank=members.groupby("guild").cumcount() + 1)
    found = members[members["rank"] <= top].reset_index()
    found = found.sort_values(["lead", "guild", "rank"], ascending=[False, True, True])
    found = found.assign(
        followers=found["player"].map(lambda x: network.players[followers.get(x, [])].tolist()),
        player=network.players[found["player"].to_numpy()],
        guild=network.guild_ids[found["guild"].to_numpy()],
    ).reset_index(drop=True)
    return table(LEADERS, {**found, "reasons": list(map(_reasons, found.to_dict("records")))})


def _sent(layer: Layer) -> Adjacency:
    """From row to column, with a mean of one so that activities can be added.

    A friendship or an undated edge is often listed once, and then holds both ways.
    """
    sent = layer.outgoing
    if not (layer.times.any() or sent.minimum(sent.T).nnz):
        sent = layer.graph
    return csr_array(sent / sent.data.mean())


def _shares(graph: Adjacency, guild: Int32s) -> pd.DataFrame:
    """The `share` of each `mate`'s ties that is with another `player` of their guild."""
    mate, player = owners(graph), graph.indices
    # One usual tie is added to each total, so that a single message makes no dependant.
    total = graph.sum(axis=1) + np.median(graph.data)
    ties = pd.DataFrame({"mate": mate, "player": player, "share": graph.data / total[mate]})
    return ties.iloc[np.flatnonzero((guild[mate] == guild[player]) & (guild[mate] != NONE))]


def _p_values(layers: list[Layer], sent: Adjacency, guild: Int32s) -> Floats:
    """For each player, the chance that guild-mates would give them so much of their own ties.

    By chance, mates choose among each other evenly, or by the days on which each takes part, or as
    the whole world does: whichever gives the player most.
    """
    daily, ties = [daily_ties(layer, Period()) for layer in layers], _shares(sent, guild)
    players, own = len(guild), guild + 1

    def per_guild(members: ArrayLike, values: ArrayLike | None = None) -> Floats:
        """For each player, the sum over these members of their guild."""
        return np.bincount(own[np.asarray(members)], values, own.max() + 1)[own].astype(np.float64)

    present = pd.concat([each[["day", "source"]] for each in daily]).drop_duplicates()
    days = np.bincount(present["source"], minlength=players).clip(min=1)
    members = distinct(ties["mate"].to_numpy(), ties["player"].to_numpy())
    size, shared = per_guild(members), per_guild(ties["mate"], ties["share"])
    given = np.bincount(ties["mate"], ties["share"], players)
    others = per_guild(members, days[members]) - days
    a_day = np.divide(given, others, out=np.zeros(players), where=others > 0)
    by_days = days * (per_guild(members, a_day[members]) - a_day)
    mean = np.max(
        [shared / size.clip(min=1), by_days, size * sent.sum(axis=0) / sent.sum()], axis=0
    )

    # Shares come in lumps: each mate's, and each day's, since a session holds several mates.
    squares = per_guild(ties["player"], ties["share"] ** 2)
    total = sent.sum(axis=1) + np.median(sent.data)
    for layer, rows in zip(layers, daily, strict=True):
        if not layer.directed:
            rows = rows[own[rows["source"]] == own[rows["target"]]]
            share = rows["weight"] / layer.outgoing.data.mean() / total[rows["source"]]
            lumps = share.groupby([rows["target"], rows["day"]]).sum()
            squares += per_guild(lumps.index.get_level_values("target"), lumps**2)
            squares -= per_guild(rows["target"], share**2)
    certain = days**2 * (per_guild(members, a_day[members] ** 2) - a_day**2)
    variance = mean * squares / shared.clip(min=1e-9) - certain
    received = np.bincount(ties["player"], ties["share"], players).astype(np.float64)
    return p_sum_at_least(received, mean, variance)


def _reasons(row: Mapping[Any, Any]) -> str:
    mates, followers = row["size"] - 1, len(row["followers"])
    text = (
        f"Has ties with {row['contacts']:,} of the {counted(mates, 'guild-mate')} who have any in "
        f"the guild, and takes {percent(row['reliance'] / mates)} of their two-way ties on "
        f"average, {number(row['reliance'] / row['expected'], 1)} times the average member's share."
    )
    if row["closest"]:
        only = f", and the only one of {row['only']:,}" if row["only"] else ""
        text += f" Is the closest guild contact of {row['closest']:,}{only}."
    if followers:
        text += f" For {followers:,}, that is a quarter or more of all their ties."
    return text
