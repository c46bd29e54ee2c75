"""How much of the roster a few known members give away: one trial of the guild game."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.ties import Ties
from ..game.graphs import degrees
from ..game.layers import Layer, cut, is_hostile, union
from ..game.prediction import predict
from ..game.rules import Rules
from ..game.seeds import choose_seeds, standing
from ..game.trial import commonest_among_contacts
from .network import NONE, Network


def predict_hidden(
    network: Network,
    dated_ties: Mapping[str, tuple[NDArray[np.int64], Ties]],
    known: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each member with a friendly tie who is not among their guild's `known` best tied.

    It says whether the prediction was `right`, its `confidence`, and whether the `baseline` was.
    """
    friendly = [layer for layer in network.layers if not is_hostile(layer.activity)]
    roster = network.guild_codes.astype(np.int32)
    if not friendly or (roster == NONE).all():
        return pd.DataFrame(columns=["right", "confidence", "baseline"])
    slices = cut([dated_ties[layer.activity] for layer in friendly])
    layers = [
        Layer.of(layer.activity, ties, len(roster), timed=layer.timed)
        for layer, ties in zip(friendly, slices, strict=True)
    ]
    graph = union(layers)
    seeds = choose_seeds(roster, standing(graph, "degree", seed), known, seed)
    found = predict(layers, seeds, Rules(), seed=seed)
    outcomes = pd.DataFrame(
        {
            "right": found.guilds == roster,
            "confidence": found.confidence,
            "baseline": commonest_among_contacts(graph, seeds) == roster,
        }
    )
    return outcomes.iloc[np.flatnonzero((roster != NONE) & (seeds == NONE) & (degrees(graph) > 0))]
