"""Naming everyone's guild from a few known members of each."""

from dataclasses import dataclass, replace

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
from .confidence import BootstrapRuns, confidence
from .inputs import GameInputs
from .kernel import Affinity
from .play import Game, Outcome
from .rules import Rules, paper_game, weighted_game

_KNOWN_TIE = 7.0
"""The extra weight of a tie to a guild's only known member, whose guild is not a guess."""

_SELECTIVITY = 4
"""An activity that keeps to guilds half as well as the best gets a sixteenth of its weight."""

_MINOR = 0.1
"""An activity with less than this share of the largest weight is left out of the backbone."""

_STEADINESS = 4.0
"""The shape of the gamma law that resamples contacts. Each then varies by about half."""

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

    The weighted game lets players join only the seeds' guilds, and starts from the choices made
    most often in bootstrap runs. In the paper's, everyone else starts alone and may stay out.
    With no seeds at all, players found their own guilds in either.
    """
    rng = np.random.default_rng(seed % 2**64)
    seeded = bool((seeds != NONE).any())
    weights = _weights(inputs, seeds, rules, rng)
    graph = _favour_known(inputs.blend(weights), seeds)
    if rules.game == "paper":
        game = paper_game(inputs.contacts, rules, inputs.levels)
    else:
        game = weighted_game(graph, rules, inputs.levels)
    runner = _GameRunner(rules, degrees(graph) > 0, rules.game == "paper" or not seeded, rng)

    def named(groups: Int32s) -> Int32s:
        return np.where(np.isin(groups, seeds), groups, NONE).astype(np.int32)

    def bootstrap(shown: Int32s) -> Int32s:
        resampled = game if rules.game == "paper" else _resample(game, rng)
        return named(runner.play(resampled, shown, thorough=False).guilds)

    if not seeded:
        outcome, sure = runner.play(game, seeds), np.zeros(len(seeds))
    else:
        runs = BootstrapRuns.play(seeds, bootstrap, rng)
        start = None if runner.founding else np.where(seeds == NONE, runs.most_chosen(), seeds)
        outcome = runner.play(game, seeds, start)
        guilds = named(outcome.guilds)
        sure = confidence(graph, seeds, guilds, runs, _blind_rate(game, guilds, rng))
    return Prediction(
        guilds=named(outcome.guilds),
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
    return inputs.blend({name: 1 for name, weight in weights.items() if weight >= least})


def warm_up() -> None:
    """Compile the default game's kernels, or load them from disk, by playing it on a toy graph."""
    graph = adjacency(Ties.counted([0, 1], [1, 2], [1, 1]), players=3)
    shared_neighbours(graph)
    seeds = np.array([0, NONE, NONE], np.int32)
    predict(GameInputs(seeds, graph, {"": graph}, {}, None), seeds, Rules())


@dataclass(frozen=True, slots=True)
class _GameRunner:
    """Who plays, and how."""

    rules: Rules
    tied: Flags
    founding: bool
    rng: np.random.Generator

    def play(
        self, game: Game, seeds: Int32s, start: Int32s | None = None, *, thorough: bool = True
    ) -> Outcome:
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
            thorough=thorough,
        )


def _shuffle(players: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.intp]:
    """A random order. Many players move in runs, whose ties lie side by side in memory."""
    run = len(players) // _RUNS + 1
    places = (rng.permutation(-(-len(players) // run))[:, None] * run + np.arange(run)).ravel()
    shuffled: NDArray[np.intp] = players[places[places < len(players)]]
    return shuffled


def _favour_known(graph: Adjacency, seeds: Int32s) -> Adjacency:
    """Ties to known members count more, and the more so the fewer a guild has on average."""
    known = seeds != NONE
    if not known.any():
        return graph
    factor = 1 + _KNOWN_TIE * np.sqrt(len(np.unique(seeds[known])) / known.sum())
    to_known = np.repeat(known, degrees(graph)) | known[graph.indices]
    return reweigh(graph, np.where(to_known, factor * graph.data, graph.data))


def _resample(game: Game, rng: np.random.Generator) -> Game:
    """The game with each player counting for a random amount: a Bayesian bootstrap of contacts."""
    start, neighbour, pull, mass = game.affinity
    tied = np.flatnonzero(mass)
    amount = np.ones(game.players)
    amount[tied] = rng.gamma(_STEADINESS, 1 / _STEADINESS, len(tied))
    pull = pull * amount.take(neighbour)
    pull *= np.repeat(amount, np.diff(start))
    return replace(game, affinity=Affinity(start, neighbour, pull, mass * amount))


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
    graph = _favour_known(inputs.blend({name: 1 / x.nnz for name, x in graphs.items()}), seeds)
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
