"""Standing teams with their line-ups, the matches that they played, and what they say of guilds."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import pandas as pd

from ...cypher import kept, worlds
from ...model.results import Result
from ...model.roles import columns, with_role_types
from ...model.time import iso
from .world import World

_SIDES = 5_000
"""The latest of each activity that are read."""

_ROSTER = 3
"""A side's name is a team's if at most this many sides' worth of players ever bore it."""

_LINE_UPS = columns(players="line_up stand_ins", text="team_name")
_OF_GUILDS = columns(guild="guild other", team="teams", activity="activity")
_MATCHES = columns(
    team="team other", activity="activity", time="time", text="zone match team_name other_name"
)


def with_line_ups(teams: Result, world: World) -> Result:
    """`teams` has real ids. Its `teams` gain their players and names, and three tables are new."""
    rows, members = teams["teams"].copy(), teams["members"]
    for place, (column, role) in enumerate((("line_up", "core"), ("stand_ins", "fringe")), 2):
        players = members[members["role"] == role].groupby("team")["player"].agg(list).to_dict()
        rows.insert(place, column, [players.get(team, []) for team in rows["team"]])
    sides = _name_sides(_read_sides(teams, world), members[members["role"] == "core"])
    names = sides.value_counts(["team", "team_name"]).reset_index().drop_duplicates("team")
    rows = rows.merge(names.drop(columns="count"), how="left", on="team")

    roles = {"teams": {**teams.columns["teams"], **_LINE_UPS}, "matches": _MATCHES}
    tables = {"teams": rows, "matches": _matches(sides)}
    tables = {name: with_role_types(tables[name], roles[name]) for name in tables}
    for name, table in _of_guilds(rows).items():
        tables[name], roles[name] = table, _OF_GUILDS
    return replace(teams, tables={**teams.tables, **tables}, columns={**teams.columns, **roles})


def _matches(sides: pd.DataFrame) -> pd.DataFrame:
    known = sides.dropna(subset=["team", "team_name"], how="all")
    known = known.sort_values(["team_name", "team"]).assign(place=range(len(known)))
    others = known[["match", "activity", "team", "team_name", "place"]]
    pairs = known.merge(others, on=["match", "activity"], suffixes=("", "_other"))
    pairs = pairs[pairs["place"] < pairs["place_other"]]
    pairs = pairs.rename(columns={"team_other": "other", "team_name_other": "other_name"})
    return pairs.sort_values(["time", "match"], ascending=False)[list(_MATCHES)]


def _of_guilds(teams: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Pairs of guilds that share a line-up, and guilds that have most of several in an activity."""

    def by(other: str, rows: list[tuple[Any, ...]], least: int) -> pd.DataFrame:
        groups = pd.DataFrame(rows, columns=["guild", other, "team", "sessions"]).groupby(
            ["guild", other]
        )
        table = groups.agg(teams=("team", list), sessions=("sessions", "sum")).reset_index()
        table = table[table["teams"].map(len) >= least]
        return table.sort_values("sessions", ascending=False, kind="stable", ignore_index=True)

    own = teams[["guilds", "activity", "team", "sessions"]].to_numpy(object)
    pairs = [(*pair, *rest) for guilds, _, *rest in own for pair in combinations(sorted(guilds), 2)]
    main = [(guilds[0], *rest) for guilds, *rest in own if guilds]
    return {"together": by("other", pairs, 1), "split": by("activity", main, 2)}


def _read_sides(teams: Result, world: World) -> pd.DataFrame:
    period, place = teams.provenance.period, (world.database, world.name)
    given = {"world": world.name, "from": iso(period.start), "to": iso(period.end), "most": _SIDES}
    loaded = worlds.read_extent(*place, kept.SESSIONS)
    sides = [
        tuple(row)
        for name, activity in world.activities.items()
        if loaded and activity.has_sessions
        for row in world.database.read("profiles.sides", activity=name, **given)
    ]
    return pd.DataFrame(sides, columns=["match", "activity", "side", "zone", "time", "player"])


def _name_sides(sides: pd.DataFrame, cores: pd.DataFrame) -> pd.DataFrame:
    """A side's `team` has most of its players. `red` or `blue` is no `team_name`, and nor is a
    player's id, which pseudonyms would miss."""
    played, size = sides.explode("player"), sides["player"].map(len)
    bearers = sides["side"].map(played.groupby("side")["player"].nunique())
    is_name = (bearers <= _ROSTER * size) & ~sides["side"].isin(played["player"])
    votes = played.reset_index().merge(cores.astype({"player": object, "activity": object}))
    votes = votes.value_counts(["index", "team"]).reset_index().drop_duplicates("index")
    votes = votes[2 * votes["count"] > votes["index"].map(size)]
    team = votes.set_index("index")["team"].astype("Int64")
    return sides.assign(team=team, team_name=sides["side"].where(is_name))
