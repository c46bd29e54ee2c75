"""Lasting crews across guilds: the need that, say Pang and Chen, guilds fail to serve.

A crew is the core of a standing team whose players are in several guilds.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.tables import Shape, table
from ...model.ties import NONE
from ...model.time import DAY
from ..network.adjacency import pairs, shared_neighbours
from ..network.communities import find_communities
from ..network.encounters import Encounters
from ..network.network import Layer, Network
from ..teams.find import Teams

CREWS: Shape = {
    "activity": TEXT,
    **dict.fromkeys(["players", "days", "first_day", "last_day"], "int64"),
    **dict.fromkeys(["guilds", "members"], object),
}
LEAST_PLAYERS = 3
MOST_FROM_ONE_GUILD = 2 / 3


def cross_guild_crews(
    network: Network, min_days: int, teams_of: Callable[[Layer], Teams]
) -> pd.DataFrame:
    """The crews of every friendly activity, the steadiest first."""
    rows = []
    for layer in network.together:
        has_sessions = any(len(each.stays.time) for each in layer.encounters)
        teams, members = teams_of(layer if has_sessions else _with_daily_groups(layer))
        cores = members[members["role"] == "core"].groupby("team")["player"].agg(sorted)
        for team in teams[teams["days"] >= min_days].to_dict("records"):
            core = cores[team["team"]]
            shares = network.guilds[core].value_counts(normalize=True)
            if len(core) >= LEAST_PLAYERS and shares.max() <= MOST_FROM_ONE_GUILD:
                days = (team[edge] // DAY * DAY for edge in ("first_session", "last_session"))
                rows.append(
                    (layer.activity, len(core), team["days"], *days, sorted(shares.index), core)
                )
    crews = table(CREWS, dict(pd.DataFrame(rows, columns=list(CREWS))))
    return crews.sort_values(["days", "players"], ascending=False, kind="stable", ignore_index=True)


def _with_daily_groups(layer: Layer) -> Layer:
    """Interactions as sessions: each day's communities among the ties that close a triangle.

    So one trader's customers make no group.
    """
    days, ids = [], layer.players.tolist()
    for day, part in layer.days():
        closed = part.graph.copy()
        closed.data *= shared_neighbours(closed) > 0
        closed.eliminate_zeros()
        group, _ = find_communities(pairs(closed), ids, layer.unit, layer.detection)
        player = np.flatnonzero(group != NONE)
        start = np.full(len(player), day)
        days.append(Encounters.of_sessions(group[player], player, start, start + 1))
    return replace(layer, encounters=[Encounters.join(days)])
