"""Lasting cross-guild crews, by name."""

import pandas as pd

from ...model.words import counted
from ..page import Finding, Section

NAME, TITLE = "crews", "Crews across guilds"
ROWS = 12


def crews(table: pd.DataFrame | None, min_days: int) -> Section:
    if table is None:
        missing = "No guilds are known. Run `guildgraph load roster FILE` to add them."
        return Section(NAME, TITLE, missing=missing)
    content = {"crews": table.head(ROWS).to_dict("records"), "count": len(table), "days": min_days}
    if table.empty:
        return Section(NAME, TITLE, content)
    first = table.iloc[0]
    finding = Finding(
        f"Found {counted(len(table), 'lasting crew')} across guilds.",
        f"{table['members'].explode().nunique():,} players keep meeting other guilds' members. The "
        f"steadiest crew, {first['players']} players from {len(first['guilds'])} guilds in "
        f"{first['activity']}, met on {first['days']} days.",
    )
    return Section(NAME, TITLE, content, [finding])
