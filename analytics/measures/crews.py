"""Lasting crews that no guild holds: the need that, say Pang and Chen, guilds fail to serve.

A community is not enough to go by, since every player lands in one and the busiest meet by chance.
So two players are *regulars* if they were tied on several UTC days, and on at least half of the
days on which each of them took part. Only regulars who share a third count, so that one trader's
customers make no crew. A crew is a community in the network of such pairs.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.ties import UNIT, Ties
from ...model.time import DAY
from ..game.graphs import shared_neighbours
from .guild_fit import guild_makeup
from .network import NONE, Layer
from .structure import adjacency

LEAST_PLAYERS = 3
MOST_FROM_ONE_GUILD = 2 / 3


def cross_guild_crews(
    layer: Layer, times: NDArray[np.int64], ties: Ties, guilds: "pd.Series[str]", min_days: int
) -> pd.DataFrame:
    """The layer's crews, from its dated ties. A crew's days are those with half of it together."""
    meetings = pd.DataFrame(
        {
            "one": np.minimum(ties.source, ties.target),
            "other": np.maximum(ties.source, ties.target),
            "day": times // DAY * DAY,
        }
    )
    meetings = meetings[ties.source != ties.target].drop_duplicates()
    regulars = adjacency(_regulars(meetings, min_days), len(guilds))
    regulars.data *= shared_neighbours(regulars.astype(np.float64)) > 0
    regulars.eliminate_zeros()
    crew = replace(layer, graph=regulars, timed=True).communities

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
    return Ties(one.astype(np.int32), other.astype(np.int32), days * UNIT)[regular]
