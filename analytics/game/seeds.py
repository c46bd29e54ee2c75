"""Choosing which members of each guild to treat as known."""

import numpy as np

from ...model.errors import UsageError
from ..compiled import Int32s
from .centrality import betweenness, eigenvector, rank_within
from .graphs import Adjacency, degrees
from .kernel import NONE, Floats

CENTRALITIES = ("degree", "betweenness", "eigenvector", "random")


def standing(graph: Adjacency, centrality: str, seed: int) -> Floats:
    """A score for each player, the higher the more central. Those without a tie come last."""
    if centrality not in CENTRALITIES:
        raise UsageError(
            f"--centrality must be one of {', '.join(CENTRALITIES)}, not {centrality!r}."
        )
    degree = degrees(graph)
    score = np.zeros(len(degree))
    if centrality == "degree":
        score += degree
    elif centrality == "betweenness":
        score = betweenness(graph, np.random.default_rng(seed % 2**64))
    elif centrality == "eigenvector":
        score = eigenvector(graph)
    return np.where(degree > 0, score, -1.0)


def choose_seeds(roster: Int32s, standing: Floats, known: int, seed: int) -> Int32s:
    """The roster with only each guild's `known` highest members left. Draws go by lot."""
    if known < 0:
        raise UsageError(f"--known must be 0 or more, not {known}.")
    lot = np.random.default_rng(seed % 2**64).random(len(roster))
    return np.where(rank_within(roster, -standing, lot) < known, roster, NONE).astype(np.int32)
