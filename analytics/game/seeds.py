"""Choosing which members of each guild to treat as known."""

import numpy as np

from ...model.errors import UsageError
from ...model.ties import NONE
from ..compiled import Floats, Int32s
from ..network.adjacency import Adjacency, degrees, rank_within
from .centrality import betweenness, eigenvector

CENTRALITIES = ("degree", "betweenness", "eigenvector", "random")


def centrality_scores(graph: Adjacency, centrality: str, seed: int) -> Floats:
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


def choose_seeds(roster: Int32s, scores: Floats, known: int, seed: int) -> Int32s:
    """The roster with only each guild's `known` highest members left. Draws go at random."""
    if known < 0:
        raise UsageError(f"--known must be 0 or more, not {known}.")
    random = np.random.default_rng(seed % 2**64).random(len(roster))
    return np.where(rank_within(roster, -scores, random) < known, roster, NONE).astype(np.int32)
