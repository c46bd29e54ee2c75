"""Trying the methods of prediction on the world itself, and choosing one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...model.ties import NONE, Ties
from ..compiled import Floats, Int32s, Int64s
from ..network.adjacency import Adjacency
from .play import Game
from .weights import ENOUGH_MEMBERS, fit, without

_Z_99_ONE_SIDED = 2.326

_CLEAR_FIT, _FEWER_ERRORS = 0.015, 0.7
"""A clear lead in the modularity of the ties, and one in the ratio of errors."""


@dataclass(frozen=True, slots=True)
class Guess:
    """What a method makes of the known guilds in `seeds`, on the ties of `graph`."""

    seeds: Int32s
    graph: Adjacency
    shares: csr_array
    groups: Int32s
    """The seeds' guilds, and any that players founded."""
    game: Game | None = None
    converged: bool = True

    @property
    def guilds(self) -> Int32s:
        return np.where(np.isin(self.groups, self.seeds), self.groups, NONE).astype(np.int32)


@dataclass(frozen=True, slots=True)
class Choice:
    method: str
    held_out: int
    scores: dict[str, float]
    """Each method's accuracy on the `held_out` members, or with none, its modularity."""

    def __str__(self) -> str:
        what = f"Accuracy on {self.held_out:,} known members, hidden in turn"
        what = what if self.held_out else "Too few known members to hide. Modularity of the ties"
        scores = ", ".join(f"{name} {score:.2f}" for name, score in self.scores.items())
        return f"Method: {self.method}. {what}: {scores}."


def choose(
    methods: Mapping[str, Callable[[Int32s], Guess]], seeds: Int32s, folds: list[Int64s], ties: Ties
) -> tuple[Choice, Guess, list[Guess]]:
    """The first method unless the last clearly beats it, its guess, and its guess for each fold.

    Known members tend to be the most active, and a method may suit only those. So winning on them
    takes a wide margin, unless the method also fits everyone's ties better.
    """
    first, last = next(iter(methods)), [*methods][-1]
    guesses = {name: method(seeds) for name, method in methods.items()}
    tried = {name: [method(without(seeds, x)) for x in folds] for name, method in methods.items()}
    scores = {name: fit(ties, guess.groups) for name, guess in guesses.items()}
    beaten, held_out = scores[last] - scores[first] > _CLEAR_FIT, 0
    if sum(map(len, folds)) >= ENOUGH_MEMBERS:
        truth, placed = seeds[np.concatenate(folds)], guesses[first].guilds
        weight, held_out, right = sample_weights(truth, placed[placed != NONE]), len(truth), {}
        for name, each in tried.items():
            found = [guess.guilds[fold] for guess, fold in zip(each, folds, strict=True)]
            right[name] = weight * (np.concatenate(found) == truth)
        scores = {name: float(x.mean()) for name, x in right.items()}
        gain = right[last] - right[first]
        beaten |= 1 - scores[last] < _FEWER_ERRORS * (1 - scores[first])
        beaten &= bool(gain.sum() > _Z_99_ONE_SIDED * np.linalg.norm(gain))
    best = last if beaten else first
    return Choice(best, held_out, scores), guesses[best], tried[best]


def sample_weights(tested: Int32s, placed: Int32s) -> Floats:
    """Each hidden member's share of those `placed` in their guild, scaled to a mean of one."""
    weight = np.bincount(placed, minlength=tested.max() + 1)[tested] / np.bincount(tested)[tested]
    return np.asarray(weight / (weight.mean() or 1))
