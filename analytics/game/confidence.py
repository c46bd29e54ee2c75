"""The chance that a predicted guild is right, from the ties and the known members alone.

A logistic model of a few signals gives the odds. Two checks on the world can lower them, both
made by hiding some known members: whether those are guessed as well as the model claims, and
whether the roster is so complete that the players it lacks are unlikely to have a guild at all.
"""

import numpy as np
from scipy.special import expit, logit

from ...model.ties import NONE
from ..compiled import Floats
from ..network.adjacency import degrees, owners
from .choice import Guess, sample_weights
from .diffusion import diffuse
from .weights import hideable

_OF_INTERACTIONS = np.array([0.51, 1.72, 0.07, 1.72, 0.58, -0.9, -0.39, 0, 0, 0, 0])
_OF_SESSIONS = np.array([0.37, 1.44, 0.5, 0.51, 0.13, 0.56, -4.1, 0.41, -0.04, 0.04, 0.18])
_OF_ATTENDANCE = np.array([0.26, 0, 0.6, 0, 0, 0.58, -1.99, 0, 0, 0.09, 0])
"""The weights of `signals`. `make bench BENCH=confidence` fits them afresh. Those for interactions
vary with the simulated world that stands beside Travian in the fit."""

_PRIOR = 5.0
"""Hidden members' worth of belief that the model needs no correction."""

_ALLOWANCE = 0.8
"""Known members tend to be leaders with contacts in many guilds, and a little harder to place."""


def signals(guess: Guess) -> Floats:
    """A row for each player, on the evidence for their guessed guild."""
    graph, seeds, shares, guilds = guess.graph, guess.seeds, guess.shares, guess.guilds
    owner, known, players = owners(graph), seeds != NONE, np.arange(len(seeds))
    guild, inside = guilds.clip(min=0), guilds[owner] == guilds[graph.indices]
    share, tied = shares[players, guild], degrees(graph) > 0
    nearness = diffuse(graph, seeds, steps=3, sharpen=False)[players, guild]
    members = np.bincount(seeds[known])
    known_contacts = np.bincount(seeds[known], degrees(graph)[known]) / members.clip(min=1)
    placed = np.bincount(guild, minlength=len(members))
    usual_contacts = np.bincount(guild, degrees(graph), len(members)) / placed.clip(min=1)
    strength = np.bincount(owner, graph.data * inside, len(seeds)) / graph.data.mean()
    odds, bond = logit(share.clip(0.01, 0.99)), np.log(strength + 0.02)
    free = ~known & (guilds != NONE)
    guessed = np.bincount(guild, free, len(members)).clip(min=1)
    columns = [
        odds,
        # How closely this world's ties keep to guilds.
        np.full(len(seeds), logit(share[tied].mean().clip(0.01, 0.99))),
        np.log(nearness + 0.003),
        np.log(np.bincount(owner, inside, len(seeds)) + 0.5),
        bond,
        # A guild whose known members have few contacts is often a guest in another's team.
        np.log1p(known_contacts[guild]),
        np.ones(len(seeds)),
        # These count in sessions only. Where everyone meets many, a tie says less.
        np.log((known_contacts + 1) / (usual_contacts + 1))[guild],
        np.full(len(seeds), np.log(degrees(graph)[tied].mean())),
        odds * bond,
        (np.bincount(guild, bond * free, len(members)) / guessed)[guild],
    ]
    return np.column_stack(columns)


def confidence(guess: Guess, tried: list[Guess], co_play: float) -> Floats:
    """`tried` are guesses with members held out, and `co_play` is the sessions' share of ties."""
    weights = co_play * _OF_SESSIONS + (1 - co_play) * _OF_INTERACTIONS
    weights = weights if guess.game else _OF_ATTENDANCE
    seeds, log_odds = guess.seeds, signals(guess) @ weights
    placed = (seeds == NONE) & (guess.guilds != NONE) & (degrees(guess.graph) > 0)
    if not tried:
        return np.asarray(np.where(placed, expit(log_odds), seeds != NONE))
    folds = []
    for each in tried:
        claimed, out = expit(signals(each) @ weights) * (each.guilds != NONE), each.seeds != seeds
        folds.append((seeds[out], claimed[out], (each.guilds == seeds)[out]))
    tested, claimed, right = map(np.concatenate, zip(*folds, strict=True))
    # Of the players who clearly belong somewhere, the share that the roster has (Elkan and Noto,
    # 2008). The model was fitted with half or more of the members hidden.
    on_roster = len(hideable(guess.graph, seeds)) * np.mean(claimed**4)
    complete = on_roster / (on_roster + np.sum(expit(log_odds[placed]) ** 4) + 1)
    log_odds += np.log(min(1, 2 * (1 - complete)))
    weight = sample_weights(tested, guess.guilds[placed])
    factor = min(1.0, (weight @ right + _PRIOR) / (weight @ claimed + _PRIOR) / _ALLOWANCE)
    return np.asarray(np.where(placed, factor * expit(log_odds), seeds != NONE))
