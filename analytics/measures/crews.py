"""Lasting crews across guilds: the need that, say Pang and Chen, guilds fail to serve.

A community is not enough to go by, since every player lands in one and the busiest meet by chance.
So two players are *regulars* if they were tied on several UTC days, and on at least half of the
days on which each of them took part. Only regulars who share a third count, so that one trader's
customers make no crew. A crew is a community in the network of such pairs.
"""

import numpy as np
import pandas as pd

from ...model.tables import by_activity
from ...model.ties import NONE, Ties
from ...model.time import UNDATED, Period
from ..network.adjacency import adjacency, pairs, shared_neighbours
from ..network.communities import find_communities
from ..network.network import Layer, Network
from .guild_fit import guild_makeup

MIN_DAYS = 3
LEAST_PLAYERS = 3
MOST_FROM_ONE_GUILD = 2 / 3


def cross_guild_crews(network: Network, min_days: int) -> pd.DataFrame:
    """The crews of every activity, the steadiest first."""
    together = {layer.activity for layer in network.together}
    found = {
        x.activity: _crews(
            x if x.activity in together else x.during(Period(end=UNDATED)), network.guilds, min_days
        )
        for x in network.layers
    }
    crews = by_activity(found)
    return crews.sort_values(["days", "players"], ascending=False, kind="stable", ignore_index=True)


def _crews(layer: Layer, guilds: "pd.Series[str]", min_days: int) -> pd.DataFrame:
    """A crew's days are those with half of it together."""
    daily = [(day, pairs(part.graph)) for day, part in layer.days()]
    met = Ties.join([ties for _, ties in daily])
    day = np.repeat([day for day, _ in daily], [len(ties) for _, ties in daily]).astype(np.int64)
    meetings = pd.DataFrame({"one": met.source, "other": met.target, "day": day})
    regulars = adjacency(_regulars(meetings, min_days), len(guilds))
    regulars.data *= shared_neighbours(regulars) > 0
    regulars.eliminate_zeros()
    crew, _ = find_communities(pairs(regulars), layer.players.tolist(), "relative", layer.detection)

    crews = guild_makeup(crew, guilds)
    inside = meetings[(crew[meetings["one"]] == crew[meetings["other"]])]
    present = _attendance(inside[crew[inside["one"]] != NONE])
    present["crew"] = crew[present["player"]]
    turnout = present.groupby(["crew", "day"]).size().reset_index(name="players")
    together = turnout[2 * turnout["players"] >= crews["players"][turnout["crew"]].to_numpy()]
    days = together.groupby("crew")["day"].agg(days="size", first_day="min", last_day="max")

    crews = crews.join(days, how="inner")
    crews = crews[
        (crews["players"] >= LEAST_PLAYERS)
        & (crews["days"] >= min_days)
        & (crews["main_guild_share"] <= MOST_FROM_ONE_GUILD)
    ]
    members = guilds.groupby(crew)
    rosters = [members.get_group(number) for number in crews.index]
    return crews[["players", "days", "first_day", "last_day"]].assign(
        guilds=pd.Series([sorted(set(x.dropna())) for x in rosters], crews.index, object),
        members=pd.Series([list(x.index) for x in rosters], crews.index, object),
    )


def _attendance(meetings: pd.DataFrame) -> pd.DataFrame:
    sides = [meetings[[side, "day"]].rename(columns={side: "player"}) for side in ("one", "other")]
    return pd.concat(sides).drop_duplicates()


def _regulars(meetings: pd.DataFrame, min_days: int) -> Ties:
    """The pairs of regulars, weighted by their days together."""
    own_days = np.bincount(_attendance(meetings)["player"])
    one, other, days = meetings.groupby(["one", "other"]).size().reset_index().to_numpy().T
    regular = (days >= min_days) & (2 * days >= np.maximum(own_days[one], own_days[other]))
    return Ties.counted(one, other, days)[regular]
