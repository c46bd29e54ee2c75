"""How much each activity counts in a prediction, learned from what is held out."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import permutations

import numpy as np

from ...model.ties import NONE, Ties
from ..compiled import Int32s, Int64s
from ..network.adjacency import Adjacency, adjacency, degrees, pairs, reweigh, unweighted
from ..scores import modularity
from .inputs import GameInputs
from .play import shuffle
from .rules import Rules, weighted_game

ENOUGH_MEMBERS = 30
"""Fewer held-out members decide nothing."""

_FOLDS = 4
_MOST_MEMBERS = 1_000
"""Held-out members after which no further fold is tried."""

_HELD_OUT_TIES = 0.3
_LEAST_FIT = 0.005
_SELECTIVITY = 2.0
"""An activity's weight is this power of how well it keeps to guilds, beside the best."""


def hideable(graph: Adjacency, seeds: Int32s) -> Int64s:
    """The known members with a tie whose guild has another."""
    known = np.flatnonzero((seeds != NONE) & (degrees(graph) > 0))
    return known[np.bincount(seeds[known])[seeds[known]] > 1]


def member_folds(graph: Adjacency, seeds: Int32s, rng: np.random.Generator) -> list[Int64s]:
    """Members to hold out in turn. Each guild keeps one."""
    known = hideable(graph, seeds)
    dealt = known[np.lexsort((rng.random(len(known)), seeds[known]))]
    count = min(_FOLDS, len(known), 1 + _FOLDS * _MOST_MEMBERS // max(len(known), 1))
    return [dealt[fold::_FOLDS] for fold in range(count)]


def without(seeds: Int32s, hidden: Int64s) -> Int32s:
    shown = seeds.copy()
    shown[hidden] = NONE
    return shown


def learn_weights(inputs: GameInputs, seeds: Int32s, rng: np.random.Generator) -> dict[str, float]:
    """By how well each activity's held-out ties keep within the guilds of a trial game.

    Ties that were played on would not do: the guilds bend to fit even random ones. They also follow
    an activity with groups of its own, such as crews across guilds. So each one's prior weight
    is how well it alone places held-out members, or with too few, agrees with another activity.
    """
    graphs, folds = inputs.closeness, member_folds(inputs.contacts, seeds, rng)
    if sum(map(len, folds)) >= ENOUGH_MEMBERS:
        prior = _relative({name: _precision(x, seeds, folds, rng) for name, x in graphs.items()})
    else:
        prior = _relative(_agreement(graphs, seeds, rng))
    kept, held = {}, {}
    for name, graph in graphs.items():
        ties = pairs(graph)
        out = rng.random(len(ties)) < _HELD_OUT_TIES
        kept[name], held[name] = adjacency(ties[~out], len(seeds)), pairs(unweighted(graph))[out]
    per_tie = {name: prior[name] / graphs[name].nnz for name in prior}
    guilds = _play(replace(inputs, closeness=kept).blend(seeds, per_tie), seeds, rng)
    return _relative({name: fit(ties, guilds) for name, ties in held.items()})


def _precision(
    graph: Adjacency, seeds: Int32s, folds: list[Int64s], rng: np.random.Generator
) -> float:
    """The share of right guesses for held-out members, less where few were guessed at all."""
    guess = np.concatenate([_play(graph, without(seeds, fold), rng)[fold] for fold in folds])
    return float((guess == seeds[np.concatenate(folds)]).sum() / ((guess != NONE).sum() + 5))


def _agreement(
    graphs: Mapping[str, Adjacency], seeds: Int32s, rng: np.random.Generator
) -> dict[str, float]:
    guilds = {name: _play(graph, seeds, rng) for name, graph in graphs.items()}
    best = dict.fromkeys(graphs, 0.0)
    for one, other in permutations(graphs, 2):
        found = fit(pairs(unweighted(graphs[one])), guilds[other])
        best[one], best[other] = max(best[one], found), max(best[other], found)
    return best


def _play(graph: Adjacency, seeds: Int32s, rng: np.random.Generator) -> Int32s:
    game = weighted_game(reweigh(graph, graph.data * graph.nnz / graph.data.sum()), Rules())
    order = shuffle(np.flatnonzero((degrees(graph) > 0) & (seeds == NONE)), rng)
    return game.play(seeds, order, founding=bool((seeds == NONE).all())).guilds


def fit(ties: Ties, guilds: Int32s) -> float:
    """The modularity of the ties among those with a guild."""
    return modularity(ties[(guilds[ties.source] != NONE) & (guilds[ties.target] != NONE)], guilds)


def _relative(fits: Mapping[str, float]) -> dict[str, float]:
    best = max(*fits.values(), _LEAST_FIT)
    return {name: (max(x, _LEAST_FIT) / best) ** _SELECTIVITY for name, x in fits.items()}
