"""Team ids that last from run to run."""

from collections.abc import Mapping

import pandas as pd

from ...model.tables import by_activity
from .find import Teams

_SAME_TEAM = 0.5
"""Two cores of one team have over this share of the smaller in common."""


def with_lasting_ids(found: Mapping[str, Teams], known: pd.DataFrame) -> Teams:
    """Each activity's teams in one pair of tables, with the ids of matching `known` ones.

    `known` has a row for each earlier team: `team`, `activity`, and its core as `player`.
    """
    next_id, teams, members = int(max(known["team"], default=0)) + 1, {}, {}
    for activity, (described, players) in found.items():
        earlier = known.loc[known["activity"] == activity, ["team", "player"]].explode("player")
        core = players.loc[players["role"] == "core", ["team", "player"]]
        ids = _match(core, earlier.astype(dict(core.dtypes)), next_id)
        next_id = max([next_id - 1, *ids.values()]) + 1
        teams[activity] = described.assign(team=described["team"].map(ids).astype("int64"))
        members[activity] = players.assign(team=players["team"].map(ids).astype("int64"))
    return Teams(
        _by_team(teams).sort_values("team", ignore_index=True),
        _by_team(members).sort_values(
            ["team", "sessions", "player"], ascending=[True, False, True], ignore_index=True
        ),
    )


def _by_team(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    table = by_activity(tables)
    return table[["team", *table.columns.drop("team")]]


def _match(cores: pd.DataFrame, known: pd.DataFrame, next_id: int) -> dict[int, int]:
    """An id for each `team` of `cores`. Both tables have a row of `team` and `player` a member.

    The most similar cores are matched first. The rest are numbered from `next_id`.
    """
    pairs = cores.merge(known, on="player", suffixes=("", "_known"))
    pairs = pairs.groupby(["team", "team_known"]).size().reset_index(name="shared")
    sizes = pd.concat(
        [
            pairs["team"].map(cores["team"].value_counts()),
            pairs["team_known"].map(known["team"].value_counts()),
        ],
        axis="columns",
    )
    pairs = pairs.assign(similarity=pairs["shared"] / sizes.sum(axis="columns"))
    pairs = pairs[
        (pairs["shared"] > 1) & (pairs["shared"] > _SAME_TEAM * sizes.min(axis="columns"))
    ]
    pairs = pairs.sort_values("similarity", ascending=False, kind="stable")

    ids: dict[int, int] = {}
    taken = set()
    for team, old in zip(pairs["team"], pairs["team_known"], strict=True):
        if team not in ids and old not in taken:
            ids[team] = old
            taken.add(old)
    new = sorted(set(cores["team"]) - ids.keys())
    return ids | {team: next_id + number for number, team in enumerate(new)}
