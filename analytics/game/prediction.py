"""Naming everyone's guild from a few known members of each."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from ...model.errors import UsageError
from ...model.ties import NONE, Ties
from ..compiled import Flags, Floats, Int32s
from ..network.adjacency import (
    Adjacency,
    adjacency,
    among,
    degrees,
    pairs,
    reweigh,
    shared_neighbours,
    unweighted,
)
from ..scores import modularity
from .confidence import confidence
from .diffusion import diffuse, likeliest
from .inputs import GameInputs
from .play import Game, Outcome
from .rules import Rules, paper_game, weighted_game

_KNOWN_TIE, _KNOWN_CO_PLAY = 7.0, 1.0
"""The extra weight of a tie to a guild's only known member, whose guild is not a guess. It is less
in sessions, where a guest is tied to a whole team."""

_RESOLUTION = 0.2
"""Known members keep guilds apart, so they need less of the penalty that works against big ones."""

_SELECTIVITY = 2.5
"""An activity's weight is this power of how well it keeps to guilds, beside the best."""

_LEAST_CONFIDENCE = 0.04
"""Below this the answer is no guild."""

_MINOR = 0.1
"""An activity with less than this share of the largest weight is left out of the backbone."""

_RUNS = 3_000
_BLIND_SAMPLE = 200


@dataclass(frozen=True, slots=True)
class Prediction:
    """`guilds` are the seeds' or `NONE`. `groups` also numbers those that players founded."""

    guilds: Int32s
    groups: Int32s
    confidence: Floats
    converged: bool
    weights: dict[str, float]
    closeness: Adjacency
    game: Game


def predict(inputs: GameInputs, seeds: Int32s, rules: Rules, seed: int = 0) -> Prediction:
    """Play the game with `seeds`, each player's known guild or `NONE`, held in place.

    The weighted game lets players join only the seeds' guilds, and starts from a diffusion of the
    seeds. In the paper's, everyone else starts alone and may stay out of those guilds. With no
    seeds at all, players found their own guilds in either.
    """
    rng = np.random.default_rng(seed % 2**64)
    seeded, paper = bool((seeds != NONE).any()), rules.game == "paper"
    weights = _weights(inputs, seeds, rules, rng)
    graph = _blend_for(seeds, inputs, weights)
    if paper:
        game = paper_game(inputs.contacts, rules, inputs.levels)
    else:
        game = weighted_game(graph, rules, inputs.levels, _RESOLUTION if seeded else 1)
    runner = _GameRunner(rules, degrees(graph) > 0, paper or not seeded, rng)
    shares = diffuse(graph, seeds)
    by_ties = not runner.founding and rules.network_share > 0
    outcome = runner.play(game, seeds, likeliest(shares, seeds) if by_ties else None)
    guilds = np.where(np.isin(outcome.guilds, seeds), outcome.guilds, NONE).astype(np.int32)
    sure = np.zeros(len(seeds))
    if seeded:
        sure = confidence(graph, seeds, shares, guilds, inputs.co_play(weights), rng)
        sure = np.maximum(sure, _blind_rate(game, guilds, rng) * (guilds != NONE))
    if not paper:
        unsure = sure < _LEAST_CONFIDENCE
        guilds[unsure], sure[unsure] = NONE, 0
    return Prediction(
        guilds=guilds,
        groups=outcome.guilds,
        confidence=sure,
        converged=outcome.converged,
        weights=weights,
        closeness=graph,
        game=game,
    )


def backbone(inputs: GameInputs, rules: Rules, seed: int) -> Adjacency:
    """The ties of the activities that weigh much before any member is known.

    Known members are chosen on these, or else a guild's busiest trader would pass for its centre.
    """
    nobody = np.full(len(inputs.roster), NONE, np.int32)
    weights = _weights(inputs, nobody, rules, np.random.default_rng(seed % 2**64))
    least = _MINOR * max(weights.values())
    return reduce(add, (inputs.closeness[name] for name in weights if weights[name] >= least))


def warm_up() -> None:
    """Compile the default game's kernels, or load them from disk, by playing it on a toy graph."""
    graph = adjacency(Ties.counted([0, 1], [1, 2], [1, 1]), players=3)
    shared_neighbours(graph)
    seeds = np.array([0, NONE, NONE], np.int32)
    predict(GameInputs(seeds, graph, {"": graph}, frozenset(), {}, None), seeds, Rules())


@dataclass(frozen=True, slots=True)
class _GameRunner:
    """Who plays, and how."""

    rules: Rules
    tied: Flags
    founding: bool
    rng: np.random.Generator

    def play(self, game: Game, seeds: Int32s, start: Int32s | None = None) -> Outcome:
        # Only the tied are shuffled, so that their order is the same with and without skills.
        turns = _shuffle(np.flatnonzero(self.tied & (seeds == NONE)), self.rng)
        if skills := game.spread or game.distances:
            turns = np.append(turns, np.flatnonzero(skills.has & ~self.tied & (seeds == NONE)))
        order = turns.astype(np.int32)
        if start is None and game.spread is not None and self.rules.alpha > 0:
            # Or else players whom no guild has reached yet would choose by skills alone.
            start = game.without_skills().play(seeds, order, founding=self.founding).guilds
        return game.play(
            seeds if start is None else start,
            order,
            founding=self.founding,
            threshold=self.rules.threshold,
            max_rounds=self.rules.max_rounds,
        )


def _shuffle(players: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.intp]:
    """A random order. Many players move in runs, whose ties lie side by side in memory."""
    run = len(players) // _RUNS + 1
    places = (rng.permutation(-(-len(players) // run))[:, None] * run + np.arange(run)).ravel()
    shuffled: NDArray[np.intp] = players[places[places < len(players)]]
    return shuffled


def _blend_for(seeds: Int32s, inputs: GameInputs, weights: Mapping[str, float]) -> Adjacency:
    """Ties to known members count more, and the more so the fewer a guild has on average."""
    known, parts = seeds != NONE, []
    scarcity = np.sqrt(len(np.unique(seeds[known])) / max(known.sum(), 1))
    for name, weight in weights.items():
        graph = inputs.closeness[name]
        extra = scarcity * (_KNOWN_CO_PLAY if name in inputs.sessions else _KNOWN_TIE)
        to_known = np.repeat(known, degrees(graph)) | known[graph.indices]
        parts.append(reweigh(graph, weight * graph.data * (1 + extra * to_known)))
    return reduce(add, parts)


def _weights(
    inputs: GameInputs, seeds: Int32s, rules: Rules, rng: np.random.Generator
) -> dict[str, float]:
    """The user's weights, or else weights by how well each activity keeps within guilds.

    That is its modularity under the guilds of a trial game in which all have an equal say.
    """
    graphs = inputs.closeness
    if inputs.weights and rules.game == "paper":
        raise UsageError("The paper's game has no weights. Leave them out of --activity.")
    if inputs.weights or len(graphs) == 1 or rules.game == "paper":
        return {name: inputs.weights.get(name, 1.0) for name in graphs}
    graph = _blend_for(seeds, inputs, {name: 1 / x.nnz for name, x in graphs.items()})
    trial = _GameRunner(Rules(), degrees(graph) > 0, bool((seeds == NONE).all()), rng)
    guilds = trial.play(weighted_game(graph / graph.data.mean(), Rules()), seeds).guilds
    placed = np.flatnonzero(guilds != NONE)
    fit = {
        name: max(modularity(pairs(unweighted(among(each, placed))), guilds[placed]), 0.01)
        for name, each in graphs.items()
    }
    return {name: (each / max(fit.values())) ** _SELECTIVITY for name, each in fit.items()}


def _blind_rate(game: Game, guilds: Int32s, rng: np.random.Generator) -> float:
    """How often skills alone would pick the guild of a player who was placed by ties as well."""
    skills = game.spread or game.distances
    if skills is None:
        return 0.0
    placed = np.flatnonzero(skills.has & (guilds != NONE) & (game.affinity.mass > 0))
    sample = rng.permutation(placed)[:_BLIND_SAMPLE].tolist()
    by_skills = game.utilities(guilds, sample) - game.without_skills().utilities(guilds, sample)
    return float((by_skills.argmax(axis=1) == guilds[sample]).sum() / (len(sample) + 1))
