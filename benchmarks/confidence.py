"""Fits the weights of prediction's confidence, for `analytics/game/confidence.py`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import guildgraph.api as gg
from guildgraph.analytics.game.confidence import signals
from guildgraph.analytics.game.inputs import GameInputs
from guildgraph.analytics.game.prediction import predict
from guildgraph.analytics.game.rules import Rules
from guildgraph.analytics.game.trial import plan_trials
from guildgraph.engine.analyses.game_options import TieRequest
from guildgraph.engine.runner import asking
from guildgraph.loaders.simulate import SimulatedWorld

from . import travian
from .raids import TRACES
from .worlds import albion_world, scratch_worlds, wowah_world

_PARTS = {
    "2008-04": [(None, "2008-04-16"), ("2008-04-16", None)],
    "2008-06-07": [
        ("2008-06-18", "2008-06-26"),
        ("2008-07-05", "2008-07-12"),
        ("2008-07-08", "2008-07-30"),
    ],
}
_ALBION_MIDDLE = "2025-05-23"
_GUILDLESS = 0.1
"""The weight of a player without a guild. How many a world has is mostly up to its roster."""


def run() -> pd.DataFrame:
    """From weeks of Travian and simulated messages, and from WoWAH, Albion and parts of them."""
    world = travian.world()
    messages = [
        read(world, activities="messages", **travian.days(day - 6, day)) for day in (7, 14, 21)
    ]
    sessions = []
    with scratch_worlds() as new_world:
        planted = SimulatedWorld(days=7, seed=100)
        gg.load_interactions(planted.messages, activity="messages", world=(world := new_world()))
        gg.load_roster(planted.guilds().reset_index(), world=world)
        messages.append(read(world))
    for trace in TRACES:
        periods = [(None, None), *_PARTS.get(trace, [])]
        sessions += [read(wowah_world(trace), start=start, end=end) for start, end in periods]
    halves = [{}, {"end": _ALBION_MIDDLE}, {"start": _ALBION_MIDDLE}]
    battles = [read(albion_world(), **half) for half in halves]
    fits = {
        "interactions": fit(messages, range(7)),
        "sessions": fit(sessions, range(11)),
        "attendance": fit(battles, (0, 2, 5, 6, 9), "attendance"),
    }
    return pd.DataFrame(fits).fillna(0)


def read(world: str, **options: Any) -> GameInputs:
    with asking(TieRequest, world=world, **options) as (data, request):
        return GameInputs.of(request.network(data))


def fit(
    networks: Iterable[GameInputs], used: Sequence[int], game: str = "weighted"
) -> "pd.Series[float]":
    """For these signals. Each network and number of known members weighs the same."""
    parts = []
    for inputs in networks:
        for trial in plan_trials(inputs, known=(1, 2, 4, 10), games=[Rules(game)]):
            guess = predict(inputs, trial.seeds, trial.rules).guess
            placed = (trial.seeds < 0) & (guess.guilds >= 0)
            weight = 1000 * np.where(inputs.roster >= 0, 1, _GUILDLESS)[placed] / placed.sum()
            right = guess.guilds == inputs.roster
            parts.append((signals(guess)[placed][:, used], right[placed], weight))
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    model.fit(*map(np.concatenate, zip(*parts, strict=True)))
    return pd.Series(model.coef_[0].round(2), used)
