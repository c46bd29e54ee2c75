"""Naming everyone's guild from a few known members of each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np

from ...model.errors import UsageError
from ...model.ties import NONE, Ties
from ..compiled import Floats, Int32s
from ..network.adjacency import Adjacency, adjacency, degrees, shared_neighbours
from .attendance import by_attendance
from .choice import Choice, Guess, choose
from .confidence import confidence
from .diffusion import diffuse, likeliest
from .inputs import GameInputs
from .play import Game, shuffle
from .rules import Rules, paper_game, weighted_game
from .weights import learn_weights, member_folds

_RESOLUTION = 0.2
"""Known members keep guilds apart, so they need less of the penalty that works against big ones."""

_LEAST_CONFIDENCE = 0.04
"""Below this the answer is no guild."""

_LEAST_WEIGHT_SHARE = 0.1
"""An activity with less than this share of the largest weight is left out of the backbone."""

_SKILL_SAMPLE = 200


@dataclass(frozen=True, slots=True)
class Prediction:
    guilds: Int32s
    """Those of the guess that are likely enough."""
    confidence: Floats
    guess: Guess
    weights: dict[str, float]
    choice: Choice


def predict(inputs: GameInputs, seeds: Int32s, rules: Rules, seed: int = 0) -> Prediction:
    """Place everyone, with `seeds`, each player's known guild or `NONE`, held in place."""
    rng = np.random.default_rng(seed % 2**64)
    seeded, paper = bool((seeds != NONE).any()), rules.game == "paper"
    weights = _weights(inputs, seeds, rules, rng)
    methods: dict[str, Callable[[Int32s], Guess]] = {}
    if rules.game != "attendance":
        methods["paper" if paper else "weighted"] = partial(_by_game, inputs, weights, rules, rng)
    if rules.game in ("auto", "attendance") and seeded and inputs.sessions and not rules.skills:
        methods["attendance"] = partial(by_attendance, inputs, weights)
    if not methods:
        raise UsageError("--game attendance needs sessions and known members, and takes no skills.")
    folds = member_folds(inputs.contacts, seeds, np.random.default_rng(seed % 2**64))
    choice, guess, tried = choose(methods, seeds, folds, inputs.ties(weights))

    guilds, sure = guess.guilds, np.zeros(len(seeds))
    if seeded:
        sure = confidence(guess, tried, inputs.co_play(weights))
        sure = np.maximum(sure, _skill_accuracy(guess.game, guilds, rng) * (guilds != NONE))
    if not paper:
        unsure = sure < _LEAST_CONFIDENCE
        guilds[unsure], sure[unsure] = NONE, 0
    return Prediction(guilds, sure, guess, weights, choice)


def backbone(inputs: GameInputs, rules: Rules, seed: int) -> Adjacency:
    """The ties of the activities that weigh much before any member is known.

    Known members are chosen on these, or else a guild's busiest trader would pass for its centre.
    """
    nobody = np.full(len(inputs.roster), NONE, np.int32)
    weights = _weights(inputs, nobody, rules, np.random.default_rng(seed % 2**64))
    least = _LEAST_WEIGHT_SHARE * max(weights.values())
    return reduce(add, (inputs.closeness[name] for name in weights if weights[name] >= least))


def warm_up() -> None:
    """Compile the default game's kernels, or load them from disk, by playing it on a toy graph."""
    graph = adjacency(Ties.counted([0, 1], [1, 2], [1, 1]), players=3)
    shared_neighbours(graph)
    seeds = np.array([0, NONE, NONE], np.int32)
    predict(GameInputs(seeds, graph, {"": graph}, {"": graph}, {}, {}, None), seeds, Rules())


def _by_game(
    inputs: GameInputs,
    weights: dict[str, float],
    rules: Rules,
    rng: np.random.Generator,
    seeds: Int32s,
) -> Guess:
    """The weighted game lets players join only the seeds' guilds, and starts from their diffusion.

    In the paper's, everyone else starts alone and may stay out of those guilds. With no seeds at
    all, players found their own guilds in either.
    """
    graph, free = inputs.blend(seeds, weights), seeds == NONE
    founding, tied = rules.game == "paper" or bool(free.all()), degrees(graph) > 0
    if rules.game == "paper":
        game = paper_game(inputs.contacts, rules, inputs.levels)
    else:
        game = weighted_game(graph, rules, inputs.levels, 1 if founding else _RESOLUTION)
    # Only the tied are shuffled, so that their order is the same with and without skills.
    order = shuffle(np.flatnonzero(tied & free), rng)
    if skills := game.spread or game.distances:
        order = np.append(order, np.flatnonzero(skills.has & ~tied & free)).astype(np.int32)
    start, shares = seeds, diffuse(graph, seeds)
    if not founding and rules.network_share > 0:
        start = likeliest(shares, seeds)
    elif game.spread is not None and rules.alpha > 0:
        # Or else players whom no guild has reached yet would choose by skills alone.
        start = game.without_skills().play(seeds, order, founding=founding).guilds
    outcome = game.play(
        start, order, founding=founding, threshold=rules.threshold, max_rounds=rules.max_rounds
    )
    return Guess(seeds, graph, shares, outcome.guilds, game, outcome.converged)


def _weights(
    inputs: GameInputs, seeds: Int32s, rules: Rules, rng: np.random.Generator
) -> dict[str, float]:
    """The user's weights, or else learned ones."""
    if inputs.weights and rules.game == "paper":
        raise UsageError("The paper's game has no weights. Leave them out of --activity.")
    if inputs.weights or len(inputs.closeness) == 1 or rules.game == "paper":
        return {name: inputs.weights.get(name, 1.0) for name in inputs.closeness}
    return learn_weights(inputs, seeds, rng)


def _skill_accuracy(game: Game | None, guilds: Int32s, rng: np.random.Generator) -> float:
    """How often skills alone would pick the guild of a player who was placed by ties as well."""
    if game is None or (skills := game.spread or game.distances) is None:
        return 0.0
    placed = np.flatnonzero(skills.has & (guilds != NONE) & (game.affinity.mass > 0))
    sample = rng.permutation(placed)[:_SKILL_SAMPLE].tolist()
    by_skills = game.utilities(guilds, sample) - game.without_skills().utilities(guilds, sample)
    return float((by_skills.argmax(axis=1) == guilds[sample]).sum() / (len(sample) + 1))
