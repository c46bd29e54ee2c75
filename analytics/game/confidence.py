"""The chance that a predicted guild is right, from the ties and the known members alone.

A logistic model of eight signals gives the odds. Two checks on the world can lower them, both
made by hiding some known members: whether those are guessed as well as the model claims, and
whether the roster is so complete that the players it lacks are unlikely to have a guild at all.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit, logit

from ...model.ties import NONE
from ..compiled import Flags, Floats, Int32s, Int64s
from ..network.adjacency import Adjacency, degrees, owners
from .diffusion import diffuse, likeliest

_OF_INTERACTIONS = np.array([0.51, 1.72, 0.07, 1.72, 0.58, -0.9, -0.39, 0, 0])
_OF_SESSIONS = np.array([0.47, 1.1, 0.39, 0.58, 0.21, 0.66, -3.29, 0.35, -0.37])
"""The weights of `signals`. `make bench BENCH=confidence` fits them afresh. Those for interactions
vary with the simulated world that stands beside Travian in the fit."""

_FOLDS = 4
_ENOUGH = 1_000
"""Hidden members after which no further fold is tried."""

_TRUST = 5.0
"""Hidden members' worth of belief that the model needs no correction."""

_ALLOWANCE = 0.8
"""Known members tend to be leaders with contacts in many guilds, and a little harder to place."""


def signals(graph: Adjacency, seeds: Int32s, shares: csr_array, guilds: Int32s) -> Floats:
    """A row for each player, on the evidence for their entry of `guilds`."""
    owner, known, players = owners(graph), seeds != NONE, np.arange(len(seeds))
    guild, inside = guilds.clip(min=0), guilds[owner] == guilds[graph.indices]
    share, tied = shares[players, guild], degrees(graph) > 0
    nearness = diffuse(graph, seeds, steps=3, sharpen=False)[players, guild]
    members = np.bincount(seeds[known])
    known_contacts = np.bincount(seeds[known], degrees(graph)[known]) / members.clip(min=1)
    placed = np.bincount(guild, minlength=len(members))
    usual_contacts = np.bincount(guild, degrees(graph), len(members)) / placed.clip(min=1)
    strength = np.bincount(owner, graph.data * inside, len(seeds)) / graph.data.mean()
    columns = [
        logit(share.clip(0.01, 0.99)),
        # How closely this world's ties keep to guilds.
        np.full(len(seeds), logit(share[tied].mean().clip(0.01, 0.99))),
        np.log(nearness + 0.003),
        np.log(np.bincount(owner, inside, len(seeds)) + 0.5),
        np.log(strength + 0.02),
        # A guild whose known members have few contacts is often a guest in another's team.
        np.log1p(known_contacts[guild]),
        np.ones(len(seeds)),
        # These two count in sessions only. Where everyone meets many, a tie says less.
        np.log((known_contacts + 1) / (usual_contacts + 1))[guild],
        np.full(len(seeds), np.log(degrees(graph)[tied].mean())),
    ]
    return np.column_stack(columns)


def confidence(
    graph: Adjacency,
    seeds: Int32s,
    shares: csr_array,
    guilds: Int32s,
    co_play: float,
    rng: np.random.Generator,
) -> Floats:
    """`shares` are `diffuse`'s, and `co_play` is the part of `graph` that comes from sessions."""
    weights = co_play * _OF_SESSIONS + (1 - co_play) * _OF_INTERACTIONS
    log_odds = signals(graph, seeds, shares, guilds) @ weights
    placed = (seeds == NONE) & (guilds != NONE) & (degrees(graph) > 0)

    known = np.flatnonzero((seeds != NONE) & (degrees(graph) > 0))
    known = known[np.bincount(seeds[known])[seeds[known]] > 1]
    if not len(known):
        return np.asarray(np.where(placed, expit(log_odds), seeds != NONE))
    hidden, claimed, right = _hide_in_turn(graph, seeds, known, weights, rng)
    # Of the players who clearly belong somewhere, the share that the roster has (Elkan and Noto,
    # 2008). The model was fitted with half or more of the members hidden.
    on_roster = len(known) * np.mean(claimed**4)
    complete = on_roster / (on_roster + np.sum(expit(log_odds[placed]) ** 4) + 1)
    log_odds += np.log(min(1, 2 * (1 - complete)))
    factor = _calibration_factor(seeds[hidden], guilds[placed], claimed, right)
    return np.asarray(np.where(placed, factor * expit(log_odds), seeds != NONE))


def _hide_in_turn(
    graph: Adjacency, seeds: Int32s, known: Int64s, weights: Floats, rng: np.random.Generator
) -> tuple[NDArray[Any], ...]:
    """Who was hidden, the chance claimed for each, and who was right. Guilds keep a member."""
    dealt = known[np.lexsort((rng.random(len(known)), seeds[known]))]
    folds = []
    for fold in range(min(_FOLDS, len(known), 1 + _FOLDS * _ENOUGH // len(known))):
        hidden, shown = dealt[fold::_FOLDS], seeds.copy()
        shown[hidden] = NONE
        shares = diffuse(graph, shown)
        guess = likeliest(shares, shown)
        claimed = expit(signals(graph, shown, shares, guess) @ weights) * (guess != NONE)
        folds.append((hidden, claimed[hidden], (guess == seeds)[hidden]))
    return tuple(map(np.concatenate, zip(*folds, strict=True)))


def _calibration_factor(tested: Int32s, placed: Int32s, claimed: Floats, right: Flags) -> float:
    """Right guesses for hidden members of the `tested` guilds, over those claimed, and at most one.

    Each stands for their share of the players who were `placed` in their guild.
    """
    weight = np.bincount(placed, minlength=tested.max() + 1)[tested] / np.bincount(tested)[tested]
    if not weight.any():
        return 1.0
    weight /= weight.mean()
    return min(1.0, float((weight @ right + _TRUST) / (weight @ claimed + _TRUST)) / _ALLOWANCE)
