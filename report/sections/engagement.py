"""Time online by number of activities."""

import pandas as pd

from ...model.words import number
from ..page import Finding, Section

NAME, TITLE = "engagement", "Activities and time online"


def engagement(table: pd.DataFrame | None) -> Section:
    if table is None:
        missing = "Time online is not known. Run `guildgraph load presence FILE` to add it."
        return Section(NAME, TITLE, missing=missing)
    content = {"rows": table.to_dict("records"), "longest": table["minutes_per_player"].max()}
    one, several = table[table["activities"] == 1], table[table["activities"] > 1]
    if not (one["minutes"].sum() and several["minutes"].sum()):
        return Section(NAME, TITLE, content)
    few, many = (part["minutes"].sum() / part["players"].sum() / 60 for part in (one, several))
    finding = Finding(
        f"Players of several activities are online {number(many / few, 1)} times as long.",
        f"They averaged {number(many, 1)} hours, against {number(few, 1)} for players of one "
        "activity. This does not show which causes which.",
    )
    return Section(NAME, TITLE, content, [finding])
