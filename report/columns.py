"""A table whose columns nobody lists: each follows from its name and its role."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..model.roles import Columns, Role, role_of
from .tables import PAGES, ROWS, Column, Kind, Table

_KINDS: dict[Role | None, Kind] = {
    **dict.fromkeys([Role.PLAYER, Role.PLAYERS, Role.RANKED_PLAYERS], "player"),
    **dict.fromkeys([Role.GUILD, Role.GUILDS], "guild"),
    Role.TEAM: "team",
    Role.COMMUNITY: "community",
    Role.SHARE: "percent",
}
_OF_ARRAYS: dict[str, Kind] = {"i": "count", "f": "number", "b": "flag", "M": "day"}
_SENTENCE = 40
"""Letters from which a text is set as a sentence."""

_HEADINGS = {
    "at": "Day",
    "start": "From",
    "end": "Until",
    "other": "Other",
    "fail_probability": "Chance of losing half",
    "members_at_stake": "Expected to leave",
    "active_members": "Active in the last week",
    "first_movers": "First to go",
    "destinations": "Went to",
    "stand_ins": "Stand-ins",
    "main_guild": "Largest guild",
    "main_share": "Its share",
    **dict.fromkeys(["reasons", "leave_reasons", "quit_reasons"], "Why"),
    **dict.fromkeys(["probability", "leave_probability", "quit_probability"], "Chance"),
}


def table_of(
    name: str,
    caption: str,
    rows: pd.DataFrame,
    roles: Columns,
    *,
    without: str = "",
    headings: Mapping[str, str] | None = None,
    limit: int = ROWS // 2,
) -> Table:
    """Every column but those in `without`, which the CSV keeps. Names lead, and sentences end.

    A column such as `team_name` gives the words for the link in `team`.
    """
    names = {x: f"{x}_name" for x in rows.columns if f"{x}_name" in rows}
    hidden, headings = {*without.split(), *names.values()}, _HEADINGS | dict(headings or {})
    columns = {
        x: Column(
            headings.get(x, x.replace("_", " ").capitalize()),
            _kind(rows[x], role_of(x, roles)),
            named_by=names.get(x),
        )
        for x in rows.columns
        if x not in hidden
    }
    named = (x for x, column in columns.items() if column.kind in PAGES or x == "finding")
    lead = next(named, None)
    order = sorted(columns, key=lambda x: (x != lead, columns[x].kind == "sentence"))
    return Table(name, caption, rows, {x: columns[x] for x in order}, limit)


def _kind(column: "pd.Series[Any]", role: Role | None) -> Kind:
    if kind := _KINDS.get(role) or _OF_ARRAYS.get(column.dtype.kind):
        return "clock" if column.name == "time" else kind
    long = column.name != "finding" and any(
        isinstance(x, str) and len(x) > _SENTENCE for x in column.array[:ROWS]
    )
    return "sentence" if long else "text"
