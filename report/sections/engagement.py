"""Time online by number of activities."""

import pandas as pd

from ...model.words import number
from ..blocks import Block, Finding, Section, Text, note
from ..tables import PLAYERS, Column, Table

NAME, TITLE = "engagement", "Activities and time online"

_COLUMNS = {
    "activities": Column("Activities"),
    "players": PLAYERS,
    "minutes": Column("Hours in all", "count"),
    "median_minutes": Column("Median hours", "tenths"),
    "minutes_per_player": Column("Hours a player", "tenths"),
}


def engagement(table: pd.DataFrame | None) -> Section:
    if table is None:
        return Section(NAME, TITLE, [])
    blocks: list[Block] = [
        Text(
            "Players by the number of activities in which they played with someone. More time "
            "online also gives more chances to try one, so this shows a link and not its direction."
        ),
        Table("hours", "", table.assign(**table.filter(like="minutes") / 60), _COLUMNS),
        note("Every UTC day that the period touches counts in full.", "analyze engagement"),
    ]
    one, several = table[table["activities"] == 1], table[table["activities"] > 1]
    if not (one["minutes"].sum() and several["minutes"].sum()):
        return Section(NAME, TITLE, blocks)
    few, many = (part["minutes"].sum() / part["players"].sum() / 60 for part in (one, several))
    finding = Finding(
        f"Players of several activities are online {number(many / few, 1)} times as long.",
        f"Those {several['players'].sum():,} averaged {number(many, 1)} hours, against "
        f"{number(few, 1)} for the {one['players'].sum():,} players of one activity.",
    )
    return Section(NAME, TITLE, blocks, [finding])
