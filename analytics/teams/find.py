"""An activity's standing teams, as a table of teams and one of their players."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ...model.frames import TEXT
from ...model.ties import NONE, UNIT
from ...model.time import DAY, Period
from ..compiled import Int64s
from ..network.network import Layer
from .clusters import Counts, cluster_sessions, tally
from .habits import is_fading, play_days, usual_days, usual_hours
from .standing import beyond_chance

MIN_DAYS = 2

_TEAM = {
    "team": "int64",
    "core": "int64",
    "fringe": "int64",
    "sessions": "int64",
    "days": "int64",
    "attendance": "float64",
    "guilds": object,
    "usual_days": object,
    "usual_hours": TEXT,
    "first_session": "int64",
    "last_session": "int64",
    "fading": "bool",
}


class Teams(NamedTuple):
    teams: pd.DataFrame
    members: pd.DataFrame
    """team, player, sessions, attendance, role."""


def find_teams(
    layer: Layer,
    guilds: "pd.Series[str]",
    end: int,
    outages: Sequence[Period] = (),
    min_days: int = MIN_DAYS,
    max_size: int | None = None,
) -> Teams:
    """Sessions of more than `max_size` players are left out. `end` is where the data ends."""
    sessions, times = _sessions(layer, max_size)
    starts, ends = times["start"].to_numpy(), times["end"].to_numpy()
    first, line_up = _line_ups(sessions, starts)
    line_ups = sessions[first]
    of_line_ups = cluster_sessions(line_ups)
    cluster = of_line_ups[line_up]
    held = [
        np.asarray(at) for number, at in times.groupby(cluster).groups.items() if number != NONE
    ]
    count = np.array([len(at) for at in held], np.int64)
    days = np.array([len(np.unique(play_days(starts[at]))) for at in held], np.int64)
    attended = tally(sessions, cluster)
    core = _cores(
        tally(line_ups, of_line_ups), np.bincount(cluster[first] + 1)[1:], attended, count
    )
    standing = beyond_chance(line_ups, of_line_ups, core, days, days >= min_days)

    rows = []
    for team in np.flatnonzero(standing):
        at, players = held[team], core[[team]].indices
        turnout: Int64s = sessions[at][:, players].sum(axis=1)
        of_core = guilds.iloc[players].value_counts().sort_index()
        rows.append(
            (
                team,
                len(players),
                attended[[team]].nnz - len(players),
                len(at),
                days[team],
                turnout.mean() / len(players),
                of_core.sort_values(ascending=False, kind="stable").index.tolist(),
                usual_days(starts[at]),
                usual_hours(starts[at], ends[at]),
                starts[at[0]],
                starts[at[-1]],
                is_fading(starts[at][2 * turnout >= len(players)], end, outages),
            )
        )
    # Twice the count, plus one for the core, carries both through one sparse array.
    entries = (2 * attended + core).tocoo()
    members = pd.DataFrame(
        {
            "team": entries.row.astype(np.int64),
            "player": layer.players[entries.col],
            "sessions": entries.data // 2,
            "attendance": entries.data // 2 / count[entries.row],
            "role": pd.array(np.where(entries.data % 2, "core", "fringe"), TEXT),
        }
    )
    teams = pd.DataFrame(rows, columns=list(_TEAM)).astype(_TEAM)
    return Teams(teams, members[standing[entries.row]])


def _sessions(layer: Layer, max_size: int | None) -> tuple[Counts, pd.DataFrame]:
    """Each session's players, and its `start` and `end`, in an order that only they decide."""
    stays = pd.concat(
        pd.DataFrame(each.stays._asdict()).assign(part=part)
        for part, each in enumerate(layer.encounters)
    )
    by_session = stays.groupby(["part", "time", "run"])
    times = by_session.agg(
        start=("start", "min"),
        end=("end", "max"),
        first=("player", "min"),
        size=("player", "nunique"),
        certainty=("certainty", "min"),
    ).reset_index(drop=True)
    ends = by_session.ngroup().to_numpy(), stays["player"].to_numpy()
    sessions = csr_array((np.ones(len(stays), np.int64), ends), (len(times), len(layer.players)))
    sessions.data[:] = 1
    # A crowd that could not be divided into its groups says nothing of who is in a team.
    kept = (times["size"] <= (max_size or np.inf)) & (2 * times["certainty"] > UNIT)
    times = times[kept].sort_values(list(times.columns))
    return sessions[times.index.to_numpy()], times.reset_index(drop=True)


def _cores(in_line_ups: Counts, line_ups: Int64s, in_sessions: Counts, sessions: Int64s) -> Counts:
    """For each cluster, a one for those in over half of its line-ups, and in two or more.

    For those in exactly half, half of its sessions decide.
    """
    core, team = in_line_ups.sorted_indices(), in_line_ups.tocoo().row
    often = 2 * in_sessions.sorted_indices().data >= sessions[team]
    core.data = ((2 * core.data + often > line_ups[team]) & (core.data > 1)).astype(np.int64)
    core.eliminate_zeros()
    return core


def _line_ups(sessions: Counts, starts: Int64s) -> tuple[Int64s, Int64s]:
    """The first session of each line-up on each day, and each session's place among those.

    A party that plays eight matches in a night has chosen its players once.
    """
    places: dict[bytes, tuple[int, int]] = {}
    first: list[int] = []
    line_up = np.empty(len(starts), np.int64)
    for session, players in enumerate(np.split(sessions.indices, sessions.indptr[1:])[:-1]):
        key, start = np.sort(players).tobytes(), int(starts[session])
        if key not in places or start - places[key][1] >= DAY // 2:
            places[key] = len(first), start
            first.append(session)
        line_up[session] = places[key][0]
    return np.array(first, np.int64), line_up
