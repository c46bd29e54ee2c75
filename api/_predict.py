"""Naming players' guilds from a few known members of each."""

import logging
from typing import Unpack

import pandas as pd

from ..analytics.game.explanation import candidates
from ..engine.analyses.game_options import PredictOptions, PredictRequest
from ..engine.analyses.prediction import CANDIDATES, PREDICTION
from ..engine.pseudonyms import id_mask
from ..engine.runner import answer, asking
from ..model.errors import NoDataError
from ..model.tables import with_period
from ..model.ties import NONE

log = logging.getLogger("guildgraph")


def predict(
    *, store: bool | None = None, pseudonyms: bool = False, **options: Unpack[PredictOptions]
) -> pd.DataFrame:
    """Give every player a guild or none, and store `predicted_guild` and `predicted_confidence`.

    The known members are the roster at the period's end, or with `known` only that many of each
    guild, the highest by `centrality`. `activities` may map names to weights. `skills` is
    `diversity` or `homophily`, and `alpha` the network's share of the utility beside them.

    Returns player, guild, confidence and known. Confidence is the chance that the guild is right.
    Where no guild is likely enough, the guild is missing and the confidence zero.
    """
    return answer(PREDICTION, store=store, pseudonyms=pseudonyms, **options)["prediction"]


def explain(
    player: str, *, pseudonyms: bool = False, **options: Unpack[PredictOptions]
) -> pd.DataFrame:
    """The guilds that one player weighed in `predict` with the same options. Stores nothing.

    Returns a row for each, best first: whether it was chosen, its utility, the network's and the
    skills' parts of that, and the player's contacts in it, closest first.
    """
    with asking(PredictRequest, **options) as (data, request):
        (number,) = data.world.numbers(pd.Series([str(player)])).tolist()
        if number == NONE:
            raise NoDataError(f"World {data.world.name!r} has no player {player!r}.")
        network, seeds, found = request.play(data)
    rows = candidates(network, found, seeds, number)
    if seeds[number] != NONE:
        log.info("Player %r is a known member, and stays whatever the utilities.", player)
    elif rows.empty:
        log.info("Player %r has no contact who has a guild.", player)
    elif not rows["chosen"].any():
        log.info("No guild is likely enough for player %r.", player)
    rows = id_mask(data.world, pseudonyms).table(rows, CANDIDATES)
    return with_period(rows, request.covered(data))
