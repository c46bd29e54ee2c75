"""What changed in the period's last week."""

import pandas as pd

from ...model.time import Period
from ..page import Finding, Section

NAME, TITLE = "changes", "What changed in the last week"
ROWS = 5
"""Of each topic."""

_TOPICS = {
    "players": "Players",
    "newcomers": "Newcomers",
    "moves": "Moves between guilds",
    "relations": "Wars and partners",
    "guilds": "Guilds going quiet",
}


def changes(table: pd.DataFrame | None, week: Period) -> Section:
    if table is None:
        return Section(NAME, TITLE, missing="The data has no times, so it has no last week.")
    topics = [
        {
            "title": _TOPICS[str(name)],
            "rows": rows.head(ROWS).to_dict("records"),
            "count": len(rows),
        }
        for name, rows in table.groupby("topic", sort=False)
    ]
    first = table.drop_duplicates("topic")
    findings = list(map(Finding, first["finding"], first["evidence"]))
    return Section(NAME, TITLE, {"topics": topics, "week": week}, findings)
