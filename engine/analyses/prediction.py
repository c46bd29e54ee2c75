"""Naming players' guilds from a few known members of each."""

import pandas as pd

from ...cypher.results import ResultWriter
from ...model.results import Tables
from ...model.roles import columns
from ...model.ties import NONE
from ..reading.dataset import Dataset
from .analysis import Analysis, Computed
from .core import covered
from .game_options import PredictRequest, need_members

CANDIDATES = columns(
    guild="guild",
    flag="chosen",
    number="utility network skills",
    count="known_contacts",
    ranked_players="contacts",
)
"""The guilds that one player weighed."""


def _predict(data: Dataset, options: PredictRequest) -> Computed:
    network, seeds, found = options.play(data)
    table = {
        "player": network.players,
        "guild": network.guilds_of(found.guilds),
        "confidence": found.confidence.round(3),
        "known": seeds != NONE,
    }
    return {"prediction": pd.DataFrame(table)}


def _store(writer: ResultWriter, tables: Tables, _: PredictRequest) -> None:
    rows = tables["prediction"].set_index("player")
    writer.set_properties(rows[["guild", "confidence"]].add_prefix("predicted_"))


PREDICTION = Analysis(
    name="prediction",
    command="predict",
    version=3,
    options=PredictRequest,
    needs=[need_members],
    seasonal=True,
    period=covered,
    compute=_predict,
    tables={
        "prediction": columns(player="player", guild="guild", share="confidence", flag="known")
    },
    store=_store,
)
