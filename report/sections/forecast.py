"""The stored forecasts, each with its backtest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...model.words import counted, duration, moment
from ..page import Finding, Section

NAME, TITLE = "forecast", "Forecasts"
ROWS = 8
SMALLEST_GUILD = 5


@dataclass(frozen=True)
class Stored:
    kind: str
    at: int
    horizon: int
    summary: Sequence[str]
    modelled: bool
    outdated: bool
    rows: pd.DataFrame


def forecast(stored: Mapping[str, Stored]) -> Section:
    """`stored` is by kind: `leavers`, `guilds` or `recommend`."""
    if not stored:
        missing = (
            "No forecast is stored for this period. Run `guildgraph forecast leavers`, "
            "`guildgraph forecast guilds` or `guildgraph forecast recommend` to add one."
        )
        return Section(NAME, TITLE, missing=missing)
    content: dict[str, object] = {"stored": stored, "smallest": SMALLEST_GUILD}
    findings = []
    if leavers := stored.get("leavers"):
        members = leavers.rows[leavers.rows["guild"].notna()]
        content["leaving"] = _first(members, "established", "leave_probability")
        content["quitting"] = _first(leavers.rows, "established", "quit_probability")
        if leavers.modelled and len(members):
            findings.append(_departures(leavers, members["leave_probability"]))
    if guilds := stored.get("guilds"):
        sizeable = guilds.rows[guilds.rows["members"] >= SMALLEST_GUILD]
        content["failing"] = _first(sizeable, "members_at_stake")
    if recommend := stored.get("recommend"):
        content["suited"] = recommend.rows.head(ROWS).to_dict("records")
    return Section(NAME, TITLE, content, findings)


def _first(rows: pd.DataFrame, *keys: str) -> list[dict[Any, Any]]:
    ranked = rows.dropna(subset=keys[-1]).sort_values(list(keys), ascending=False, kind="stable")
    return ranked.head(ROWS).to_dict("records")


def _departures(leavers: Stored, chances: "pd.Series[float]") -> Finding:
    tenth = chances.nlargest(max(1, len(chances) // 10))
    return Finding(
        f"About {counted(round(chances.sum()), 'member')} may leave their guild.",
        f"That is {chances.mean():.0%} of members in the {duration(leavers.horizon)} from "
        f"{moment(leavers.at)}. For the tenth most at risk, the chance is {tenth.mean():.0%}.",
    )
