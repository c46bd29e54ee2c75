"""Scoring a prediction on the part of a roster that it was not shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..compiled import Int32s
from ..scores import ami, nmi
from .centrality import rank_within
from .graphs import Adjacency, degrees, owners
from .kernel import NONE, Floats
from .layers import Layer, union
from .prediction import predict
from .rules import Rules

SCORES = ("accuracy", "baseline", "nmi", "ami", "nmi_with_seeds", "calibration_error")

_BINS = 10


@dataclass(frozen=True, slots=True)
class Trial:
    """All that one run needs, so that it can be sent to another machine."""

    layers: Sequence[Layer]
    levels: Floats | None
    roster: Int32s
    seeds: Int32s
    rules: Rules
    seed: int


def score(trial: Trial) -> dict[str, float]:
    """`SCORES` over the hidden members who have a tie. One left without a guild is wrong.

    `nmi_with_seeds` is the paper's measure, which also counts the members that were given.
    """
    graph, roster, seeds = union(trial.layers), trial.roster, trial.seeds
    members = (roster != NONE) & (degrees(graph) > 0)
    hidden = members & (seeds == NONE)
    counts = {"seeds": int((seeds != NONE).sum()), "hidden": int(hidden.sum())}
    if not hidden.any():
        return {**counts, "converged": True, **dict.fromkeys(SCORES, np.nan)}
    found = predict(trial.layers, seeds, trial.rules, levels=trial.levels, seed=trial.seed)
    right = (found.guilds == roster)[hidden]
    return {
        **counts,
        "converged": found.converged,
        "accuracy": float(right.mean()),
        "baseline": float((commonest_among_contacts(graph, seeds) == roster)[hidden].mean()),
        "nmi": nmi(roster[hidden], found.groups[hidden]),
        "ami": ami(roster[hidden], found.groups[hidden]),
        "nmi_with_seeds": nmi(roster[members], found.groups[members]),
        "calibration_error": calibration_error(found.confidence[hidden], right),
    }


def commonest_among_contacts(graph: Adjacency, seeds: Int32s) -> Int32s:
    """The guild with most of each player's known contacts. A draw goes to the heavier ties."""
    known = seeds[graph.indices] != NONE
    pairs = np.stack([owners(graph)[known], seeds[graph.indices][known]])
    (player, guild), pair, count = np.unique(pairs, axis=1, return_inverse=True, return_counts=True)
    weight = np.bincount(pair.ravel(), graph.data[known]).astype(np.float64)
    first = rank_within(player, -count, -weight) == 0
    guess = np.full(len(seeds), NONE, np.int32)
    guess[player[first]] = guild[first]
    return guess


def calibration_error(confidence: Floats, right: ArrayLike) -> float:
    """The mean gap between confidence and accuracy, over ten equal ranges of confidence."""
    band = np.minimum((confidence * _BINS).astype(np.int64), _BINS - 1)
    gaps = np.bincount(band, confidence - np.asarray(right))
    return float(np.abs(gaps).sum() / len(confidence))
