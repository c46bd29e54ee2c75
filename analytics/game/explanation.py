"""Why one player was given their guild."""

import numpy as np
import pandas as pd

from ...model.ties import NONE
from ..compiled import Int32s
from ..network.network import Network
from .prediction import Prediction

_BY_SKILLS = 3


def candidates(
    network: Network, prediction: Prediction, seeds: Int32s, player: int
) -> pd.DataFrame:
    """The groups that the player weighed, best first, with the contacts in each, closest first.

    They are the player's own group, those of contacts, and the best few that skills recommend.
    By attendance, a guild's utility is the mixture's chance of it.
    """
    guess = prediction.guess
    game, groups, graph = guess.game, guess.groups, guess.graph
    row = slice(graph.indptr[player], graph.indptr[player + 1])
    contacts = graph.indices[row][np.argsort(-graph.data[row], kind="stable")]
    utility = by_ties = guess.shares[[player]].toarray()[0]
    if game:
        (utility,) = game.utilities(groups, [player])
        (by_ties,) = game.without_skills().utilities(groups, [player])
    best = np.argsort(-utility, kind="stable")[:_BY_SKILLS]
    options = np.unique([groups[player], *groups[contacts], *best[utility[best] > 0]])
    options = options[options != NONE]
    options = options[np.argsort(-utility[options], kind="stable")]
    members = [contacts[groups[contacts] == group] for group in options]
    named = np.where(np.isin(options, seeds), options, NONE)
    return pd.DataFrame(
        {
            "guild": network.guilds_of(named),
            "chosen": (options == groups[player]) & (named == prediction.guilds[player]),
            "utility": utility[options],
            "network": by_ties[options],
            "skills": (utility - by_ties)[options],
            "known_contacts": np.array([(seeds[some] != NONE).sum() for some in members], np.int64),
            "contacts": pd.Series([network.players[x].tolist() for x in members], dtype=object),
        }
    )
