"""Lasting cross-guild crews, by name."""

import pandas as pd

from ...model.words import counted
from ..blocks import Block, Finding, Section, Text, note
from ..tables import ACTIVITY, PLAYERS, Column, Table
from .guilds import NO_GUILDS

NAME, TITLE = "crews", "Crews across guilds"

_COLUMNS = {
    "activity": ACTIVITY,
    "days": Column("Days", "count"),
    "players": PLAYERS,
    "members": Column("Members", "player"),
    "guilds": Column("Guilds", "guild"),
}


def crews(table: pd.DataFrame | None, min_days: int) -> Section:
    if table is None:
        return Section(NAME, TITLE, [NO_GUILDS])
    blocks: list[Block] = [
        Text(
            f"A crew is the core of a standing team: three or more players who met on at least "
            f"{min_days} days, and more often than by chance. Its members are in several guilds, "
            "so no guild's chat or calendar reaches them all."
        ),
        Table("crews", "", table, _COLUMNS),
        note(
            "The steadiest come first." if len(table) else "This period has none.", "analyze crews"
        ),
    ]
    if table.empty:
        return Section(NAME, TITLE, blocks)
    first = table.iloc[0]
    finding = Finding(
        f"Found {counted(len(table), 'lasting crew')} across guilds.",
        f"{table['members'].explode().nunique():,} players keep meeting other guilds' members. The "
        f"steadiest crew, {first['players']} players from {len(first['guilds'])} guilds in "
        f"{first['activity']}, met on {first['days']} days.",
    )
    return Section(NAME, TITLE, blocks, [finding])
