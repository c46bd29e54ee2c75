"""Simulated guilds that fly small gangs alone and huge fleets with their coalition."""

import numpy as np
import pandas as pd

from guildgraph.analytics.network.encounters import Encounters
from guildgraph.model.time import HOUR

START = 1_704_067_200


def fleets(seed, coalitions=3, guilds=4, sizes=(15, 30), gangs=6, battles=12):
    """A session log, and each player's guild. A player flies in about `gangs` gangs."""
    rng = np.random.default_rng(seed)
    guild = np.repeat(np.arange(coalitions * guilds), rng.integers(*sizes, coalitions * guilds))
    groups = [
        rng.choice(np.flatnonzero(guild == each), 5, replace=False)
        for each in np.repeat(np.arange(coalitions * guilds), np.bincount(guild) * gangs // 5)
    ]
    groups += [
        np.flatnonzero((guild // guilds == each) & (rng.random(len(guild)) < 0.7))
        for each in np.repeat(np.arange(coalitions), battles)
    ]
    session = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    start = START + rng.integers(6 * 24, size=len(groups))[session] * HOUR
    log = {"session": session, "player": np.concatenate(groups), "start": start}
    return pd.DataFrame(log).assign(end=start + HOUR), guild


def discounted_ties(log):
    met = Encounters.of_sessions(log["session"], log["player"], log["start"], log["end"])
    return met.total(discounted=True)
