"""How well a few known members of each guild predict the rest."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...model.words import percent
from ..page import Finding, Section

NAME, TITLE = "prediction", "How well guilds can be predicted"

_BANDS = {"under 50%": 0.0, "50% to 90%": 0.5, "90% or more": 0.9}


def prediction(scores: Mapping[str, Any], hidden: pd.DataFrame) -> Section:
    """`scores` are a row of `evaluate`, and `hidden` has a row for each player that it scored."""
    known = scores["known"]
    if hidden.empty:
        return Section(
            NAME,
            TITLE,
            missing=f"Testing this takes a guild with more than {known} members who have friendly "
            "ties. If guilds are not loaded, run `guildgraph load roster FILE`.",
        )
    band = pd.cut(hidden["confidence"], [*_BANDS.values(), 2], right=False, labels=list(_BANDS))
    bands = hidden.groupby(band.rename("band"), observed=True).agg(
        players=("right", "size"), right=("right", "mean"), confidence=("confidence", "mean")
    )
    content = {**scores, "bands": bands[::-1].reset_index().to_dict("records")}
    finding = Finding(
        f"A few known members predict the guild of {percent(scores['accuracy'])} of the rest.",
        f"That is with {known} members of each guild known and {len(hidden):,} hidden. Taking the "
        f"most common guild among a player's known contacts gets {percent(scores['baseline'])}.",
    )
    return Section(NAME, TITLE, content, [finding])
