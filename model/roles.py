"""What a result's columns mean. A role gives a column its type, its link and its pseudonym."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import pandas as pd

from .frames import TEXT
from .tables import with_datetimes


class Role(StrEnum):
    PLAYER = "player"
    PLAYERS = "players"
    """A list whose order means nothing, so that pseudonyms may be sorted."""
    RANKED_PLAYERS = "ranked_players"
    GUILD = "guild"
    GUILDS = "guilds"
    ACTIVITY = "activity"
    TEAM = "team"
    COMMUNITY = "community"
    """The id of a stored community."""
    COMMUNITY_NAME = "community_name"
    """Names of communities that are not stored, such as `guild Red, around ann`."""
    TIME = "time"
    COUNT = "count"
    NUMBER = "number"
    SHARE = "share"
    FLAG = "flag"
    TEXT = "text"
    """Words that may name guilds, but never a player."""
    TEXTS = "texts"


Columns = Mapping[str, Role]

OTHERS = "*"
"""In `Columns`, stands for those whose names depend on the data, such as a model's signals."""

_LISTS = (Role.PLAYERS, Role.RANKED_PLAYERS, Role.GUILDS, Role.TEXTS)
_NULLABLE = {
    **dict.fromkeys([Role.TEAM, Role.COMMUNITY, Role.COUNT], ("i", "Int64")),
    **dict.fromkeys([Role.NUMBER, Role.SHARE], ("f", "float64")),
    Role.FLAG: ("b", "boolean"),
}
"""The kind of array that fits a role, and the type to give any other."""


def columns(**names: str) -> Columns:
    """From each role and the names that have it, as in `columns(guild="guild other")`."""
    return {name: Role(role) for role, spaced in names.items() for name in spaced.split()}


def role_of(name: str, declared: Columns) -> Role | None:
    return declared.get(name, declared.get(OTHERS))


def with_role_types(table: pd.DataFrame, declared: Columns) -> pd.DataFrame:
    """The table as users get it. Its types are the same whether or not it has rows."""
    table = table.reset_index(drop=True)
    return table.assign(**{x: _typed(table[x], role_of(x, declared)) for x in table.columns})


def _typed(column: "pd.Series[Any]", role: Role | None) -> "pd.Series[Any]":
    if role is None:
        raise TypeError(f"The column {column.name!r} has no role.")
    if role is Role.TIME:
        is_seconds = column.dtype.kind != "M"
        return with_datetimes(column.to_frame("at"), "at")["at"] if is_seconds else column
    if role in _LISTS:
        return pd.Series([None if x is None else list(x) for x in column], dtype=object)
    if role in _NULLABLE:
        kind, nullable = _NULLABLE[role]
        return (
            column
            if column.dtype.kind == kind
            else column.astype(pd.api.types.pandas_dtype(nullable))
        )
    return column.astype(TEXT)
