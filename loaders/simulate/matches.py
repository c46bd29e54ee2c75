"""A simulated ladder, on which small teams meet their nearest rivals again and again.

So a match's players alone do not tell the teams apart: that takes its sides.
"""

import numpy as np
import pandas as pd
from numpy.random import Generator

from ...model.ties import NONE
from ..arrays import Ints
from .population import Population

ARENA = "arena"

_TEAM, _SIDE = 4, 3
_TEAM_SHARE = 0.3
_ROUNDS = 3


def draw_ladder(population: Population, random: Generator) -> Ints:
    """A row of players for each team, in order of rank. Most teams are guild-mates."""
    guild = population.guild[0]
    players = np.flatnonzero((random.random(population.players) < _TEAM_SHARE) & (guild != NONE))
    players = players[np.argsort(guild[players], kind="stable")]
    return random.permutation(players[: len(players) // _TEAM * _TEAM].reshape(-1, _TEAM))


def play_matches(population: Population, ladder: Ints, day: int, random: Generator) -> pd.DataFrame:
    """A row for each player in each match: `round`, `match` within it, `side` and `player`."""
    there = random.random(ladder.shape) < 1 - np.exp(-2 * population.play_rate[day][ladder])
    ready = np.flatnonzero(there.sum(axis=1) >= _SIDE)
    rounds = []
    for number in range(_ROUNDS):
        teams = ready[np.argsort(ready + random.normal(0, 0.7, len(ready)))][: len(ready) // 2 * 2]
        picked = np.argsort(random.random((len(teams), _TEAM)) - there[teams], axis=1)[:, :_SIDE]
        player = np.take_along_axis(ladder[teams], picked, axis=1).ravel()
        match, side = np.divmod(np.arange(len(player)) // _SIDE, 2)
        rounds.append(
            pd.DataFrame({"round": number, "match": match, "side": side, "player": player})
        )
    return pd.concat(rounds, ignore_index=True)
