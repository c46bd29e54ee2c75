"""How well guilds fit each activity, against what chance would give."""

import pandas as pd

from ...model.words import percent
from ..page import Finding, Section

NAME, TITLE = "guild_fit", "How closely communities follow guilds"


def guild_fit(layers: pd.DataFrame) -> Section:
    """`layers` has a row for each activity."""
    layers = layers.dropna(subset="main_guild_share")
    if layers.empty:
        return Section(
            NAME,
            TITLE,
            missing="No community holds two players with a known guild. "
            "Run `guildgraph load roster FILE` to add guilds.",
        )
    return Section(NAME, TITLE, {"layers": layers.to_dict("records")}, [_finding(layers)])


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
