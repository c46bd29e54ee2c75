"""How well a few known members of each guild predict the rest."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...model.words import percent
from ..blocks import Block, Finding, Section, Text, note
from ..tables import PLAYERS, Column, Table

NAME, TITLE = "prediction", "Guilds told from play alone"
_BANDS = {"under 50%": 0.0, "50% to 90%": 0.5, "90% or more": 0.9}
_METHODS = {
    "accuracy": "guildgraph's prediction",
    "baseline": "most common guild of known contacts",
    "vote": "vote of known fellow players",
}

_RIGHT = Column("Right", "bar")
_BY_BAND = {
    "band": Column("Confidence"),
    "players": PLAYERS,
    "confidence": Column("Expected", "percent"),
    "right": _RIGHT,
}


def prediction(scores: Mapping[str, Any], hidden: pd.DataFrame) -> Section:
    """`scores` are a row of `evaluate`, and `hidden` has a row for each player that it scored."""
    known = scores["known"]
    if hidden.empty:
        return Section(NAME, TITLE, [])
    band = pd.cut(hidden["confidence"], [*_BANDS.values(), 2], right=False, labels=list(_BANDS))
    bands = hidden.groupby(band.rename("band"), observed=True).agg(
        players=("right", "size"), right=("right", "mean"), confidence=("confidence", "mean")
    )
    methods = pd.DataFrame({"method": _METHODS.values(), "right": [scores[x] for x in _METHODS]})
    blocks: list[Block] = [
        Text(
            f"The {known} best-connected members of each guild were revealed, and the guilds of "
            f"the other {len(hidden):,} were predicted from whom they play with. The more guilds "
            "shape play, the better this works."
        ),
        Table(
            "right", "Given the right guild", methods, {"method": Column("Method"), "right": _RIGHT}
        ),
        Table("bands", "By the prediction's own confidence", bands[::-1].reset_index(), _BY_BAND),
        note("Shares are of the hidden members who have a tie.", f"evaluate --known {known}"),
    ]
    finding = Finding(
        f"A few known members predict the guild of {percent(scores['accuracy'])} of the rest.",
        f"That is with {known} members of each guild known and {len(hidden):,} hidden. Taking the "
        f"most common guild among a player's known contacts gets {percent(scores['baseline'])}.",
    )
    return Section(NAME, TITLE, blocks, [finding])
