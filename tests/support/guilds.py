"""Small simulated networks with planted guilds, for the guild game."""

import numpy as np

from guildgraph.analytics.game.layers import Layer
from guildgraph.model.ties import UNIT, Ties


def ties_of(pairs, count=1):
    source, target = np.array(pairs, np.int32).reshape(-1, 2).T
    return Ties(source, target, np.full(len(source), count * UNIT, np.int64))


def layer_of(pairs, players, activity="messages", **options):
    return Layer.of(activity, [ties_of(pairs)], players, **options)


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
