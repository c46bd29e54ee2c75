"""Standing teams with their stand-ins, who played whom, and what teams say of guilds."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...model.frames import TEXT
from ...model.names import guild_label
from ...model.results import Result
from ...model.words import counted, listed
from ..blocks import Finding, Link, Part, note
from ..columns import table_of
from ..tables import ROWS, Row, records

_NAMED_GUILDS = 3
_HEADINGS = {"line_up": "Line-up", "last_session": "Last met", "other": "Against", "time": "Ended"}
_OF_GUILDS = {
    "together": "Guilds that play together, in a team's line-up",
    "split": "Guilds split into several teams in one activity",
}


def teams(result: Result) -> Iterator[Part]:
    """`result` has line-ups and matches added."""
    rows = result["teams"].sort_values("sessions", ascending=False, kind="stable")
    roles, line_ups = result.columns["teams"], _line_ups(rows)
    for first in records(line_ups.head(1)):
        guilds = [guild_label(each) for each in first["guilds"]]
        of = f" from {listed(guilds)}" if 0 < len(guilds) <= _NAMED_GUILDS else ""
        several = f" Counted in each activity, they are {len(rows):,} teams."
        yield Finding(
            f"Found {counted(len(line_ups), 'standing line-up')}.",
            f"The busiest is {_name(first)}, with {first['core']} players{of}. It played "
            f"{first['sessions']:,} times.{several if len(rows) > len(line_ups) else ''}",
            _links(first, "team"),
        )
    hidden = "core fringe days attendance first_session usual_days usual_hours fading"
    yield table_of("teams", "", line_ups, roles, without=hidden, headings=_HEADINGS, limit=ROWS)
    yield note("A line-up came to half of the team's sessions or more, and stand-ins to fewer.")
    yield from _matches(result)
    fading, hidden = rows[rows["fading"]], "fringe days first_session fading line_up stand_ins"
    caption = "Teams that are fading"
    yield table_of("fading-teams", caption, fading, roles, without=hidden, headings=_HEADINGS)
    for name, caption in _OF_GUILDS.items():
        yield table_of(name, caption, result[name], result.columns[name])


def crews(result: Result) -> Iterator[Part]:
    rows = result["crews"]
    for first in records(rows.head(1)):
        yield Finding(
            f"Found {counted(len(rows), 'lasting crew')} across guilds.",
            f"{rows['members'].explode().nunique():,} players keep meeting other guilds' members. "
            f"The steadiest crew, {first['players']} players from {len(first['guilds'])} guilds "
            f"in {first['activity']}, met on {first['days']} days.",
            [Link("guild", guild) for guild in first["guilds"][:_NAMED_GUILDS]],
        )
    yield table_of("crews", "The steadiest first", rows, result.columns["crews"])
    yield note("A crew is a standing team's core that no one guild's chat or calendar reaches.")


def _name(row: Row, end: str = "team") -> str:
    return row[f"{end}_name"] or f"Team {row[end]}"


def _links(row: Row, *ends: str) -> list[Link]:
    return [Link("team", str(row[x]), name=_name(row, x)) for x in ends if row[x] is not None]


def _line_ups(teams: pd.DataFrame) -> pd.DataFrame:
    """The same players in several activities, such as a game's modes, are one row."""
    merged: dict[frozenset[str], dict[str, Any]] = {}
    for row in map(dict, records(teams)):
        first = merged.setdefault(frozenset(row["line_up"]), row)
        if first is not row:
            first["activity"] += f", {row['activity']}"
            first["sessions"] += row["sessions"]
            first["stand_ins"] = sorted({*first["stand_ins"], *row["stand_ins"]})
            first["last_session"] = max(first["last_session"], row["last_session"])
    rows = pd.DataFrame(merged.values(), columns=teams.columns)
    return rows.sort_values("sessions", ascending=False, kind="stable")


def _matches(result: Result) -> Iterator[Part]:
    rows, roles = result["matches"], result.columns["matches"]
    sides = [rows[f"{x}_name"].fillna(rows[x].astype(TEXT)).rename(None) for x in ("team", "other")]
    pairs = rows.groupby(sides).agg(
        **{x: (x, "first") for x in ("team", "team_name", "other", "other_name")},
        matches=("time", "size"),
        last_session=("time", "max"),
    )
    pairs = pairs.sort_values("matches", ascending=False, kind="stable", ignore_index=True)
    for first in records(pairs.head(1)):
        yield Finding(
            f"{_name(first)} and {_name(first, 'other')} met {counted(first['matches'], 'time')}.",
            f"No two met more often, in the {len(rows):,} latest matches between known sides.",
            _links(first, "team", "other"),
        )
    yield table_of("pairings", "Who played whom", pairs, roles, headings=_HEADINGS, limit=ROWS)
    caption = "The latest matches"
    yield table_of("matches", caption, rows, roles, without="match", headings=_HEADINGS)
