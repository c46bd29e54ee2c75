"""How well guilds fit each activity, against what chance would give."""

import pandas as pd

from ...model.words import percent
from ..blocks import Block, Finding, Section, Text, note
from ..tables import ACTIVITY, Column, Table

NAME, TITLE = "guild_fit", "Guild-mates playing together"

_COLUMNS = {
    "activity": ACTIVITY,
    "guilded": Column("Its players who have a guild", "count"),
    "main_guild_share_shuffled": Column("By chance", "percent"),
    "main_guild_share": Column(
        "In their community's largest guild", "bar", mark="main_guild_share_shuffled"
    ),
}


def guild_fit(layers: pd.DataFrame) -> Section:
    """`layers` has a row for each activity."""
    layers = layers.dropna(subset="main_guild_share")
    if layers.empty:
        return Section(NAME, TITLE, [])
    blocks: list[Block] = [
        Text(
            "Where guilds organise an activity, its communities are made of one guild each. By "
            "chance is what the same communities would show if guilds were dealt out at random."
        ),
        Table("fit", "", layers, _COLUMNS, None),
        note("Shares are of players who have a guild.", "analyze layers"),
    ]
    return Section(NAME, TITLE, blocks, [_finding(layers)])


def _finding(layers: pd.DataFrame) -> Finding:
    lift = layers["main_guild_share"] - layers["main_guild_share_shuffled"]
    ranked = layers.assign(lift=lift).sort_values("lift", kind="stable").to_dict("records")
    worst, best = ranked[0], ranked[-1]
    evidence = f"Chance would give {percent(best['main_guild_share_shuffled'])}."
    if worst is not best:
        evidence += (
            f" In {worst['activity']} it is {percent(worst['main_guild_share'])}, "
            f"against {percent(worst['main_guild_share_shuffled'])} by chance."
        )
    return Finding(
        f"In {best['activity']}, {percent(best['main_guild_share'])} of a community's guild "
        "members come from one guild.",
        evidence,
    )
