"""Small simulated networks with planted guilds, for the guild game."""

import numpy as np
import pandas as pd

from guildgraph.analytics.game.inputs import GameInputs
from guildgraph.analytics.network.encounters import Encounters
from guildgraph.analytics.network.network import Layer, Network
from guildgraph.model.ties import UNIT, Ties
from guildgraph.model.time import DAY


def ties_of(pairs, count=1):
    source, target = np.array(pairs, np.int32).reshape(-1, 2).T
    return Ties(source, target, np.full(len(source), count * UNIT, np.int64))


def layer_of(pairs, players, activity="messages", days=1):
    ties, ids = ties_of(pairs), pd.Index([f"{n:05}" for n in range(players)])
    times = DAY * np.broadcast_to(days, len(ties))
    return Layer(activity, ids, [Encounters(times, ties)], "interactions")


def inputs_of(*layers, roster=None, weights=None, levels=None):
    codes = np.full(len(layers[0].players), -1) if roster is None else roster
    guilds = pd.Series([f"{n:05}" for n in codes], layers[0].players).mask(codes < 0)
    return GameInputs.of(Network(guilds, layers), weights, levels)


def planted_pairs(rng, players, size, ties, mixing):
    """Pairs within guilds of `size` consecutive players, but for a share `mixing`."""
    source = rng.integers(players, size=ties)
    mate = source // size * size + rng.integers(size, size=ties)
    target = np.where(rng.random(ties) < mixing, rng.integers(players, size=ties), mate)
    return np.column_stack([source, target])


def planted_guilds(players, size):
    return (np.arange(players) // size).astype(np.int32)


def first_members(players, size, known):
    return np.where(np.arange(players) % size < known, planted_guilds(players, size), np.int32(-1))
