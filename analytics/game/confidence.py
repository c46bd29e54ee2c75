"""How sure a prediction is, worked out from the ties and the known members alone.

Confidence is the chance that the guild is right, given that the player is in one of the guilds
that have a known member. It starts as the lesser of two things:

- agreement: how often the guild comes up in bootstrap runs, games with resampled contacts;
- support: the chance that at least one of the player's ties to the guild is really a guild tie.

Those runs also hide some known members. If those are guessed worse than was claimed for them,
every confidence is lowered to match.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...model.ties import NONE
from ..compiled import Flags, Floats, Int32s
from ..network.adjacency import Adjacency, owners

_FOLDS = 4
_REPEATS = 3
_CLASSES = 12
_SAMPLE = 200_000
_TRUST = 5.0
"""Hidden members' worth of belief that agreement and support need no correction."""

_ALLOWANCE = 0.95
"""Known members tend to be leaders with contacts in many guilds, and a little harder to place."""

_OWN_TIES = 1.5
"""The chance that a tie leaves a guild is measured on busy players' minor ties, and raised to this
power, since those leave it more often than the few ties of a quiet member do."""


@dataclass(frozen=True, slots=True)
class BootstrapRuns:
    """Each run's guild for each player. Only `free` entries were the players' own choice."""

    guilds: Int32s
    free: Flags

    @classmethod
    def play(
        cls, seeds: Int32s, play: Callable[[Int32s], Int32s], rng: np.random.Generator
    ) -> "BootstrapRuns":
        shown = list(_partial_seeds(seeds, rng))
        return cls(np.stack([play(some) for some in shown]), np.stack(shown) == NONE)

    def agreement(self, guilds: Int32s) -> Floats:
        """The share of a player's free choices that fell on their entry of `guilds`."""
        chosen = ((self.guilds == guilds) & self.free).sum(axis=0)
        share: Floats = chosen / np.maximum(self.free.sum(axis=0), 1)
        return share

    def most_chosen(self) -> Int32s:
        """The guild that each player chose most often."""
        choices = np.where(self.free, self.guilds, NONE)
        votes = [(choices == row).sum(axis=0, dtype=np.int8) * (row != NONE) for row in choices]
        best: Int32s = choices[np.argmax(votes, axis=0), np.arange(choices.shape[1])]
        return best


def _partial_seeds(seeds: Int32s, rng: np.random.Generator) -> Iterator[Int32s]:
    """The seeds less one fold at a time. Every guild always keeps a member."""
    known = np.flatnonzero(seeds != NONE)
    known = known[np.bincount(seeds[known])[seeds[known]] > 1]
    for _ in range(_REPEATS):
        dealt = known[np.lexsort((rng.random(len(known)), seeds[known]))]
        for fold in range(_FOLDS):
            shown = seeds.copy()
            shown[dealt[fold::_FOLDS]] = NONE
            yield shown


def confidence(
    graph: Adjacency, seeds: Int32s, guilds: Int32s, runs: BootstrapRuns, blind: float = 0.0
) -> Floats:
    """`blind` is how often a guess that has no tie behind it is right."""
    known = seeds != NONE
    guess = np.where(known, runs.most_chosen(), guilds)
    support = 1 - (1 - blind) * _chance_of_no_guild_tie(graph, guilds, guess) ** _OWN_TIES
    claimed = np.minimum(runs.agreement(guess), support)
    claimed[guess == NONE] = 0
    return np.where(known, 1.0, claimed * _calibration_factor(seeds, guilds, guess, claimed))


def _chance_of_no_guild_tie(graph: Adjacency, guilds: Int32s, guess: Int32s) -> Floats:
    """The chance that all of a player's ties to the guessed guild are ties between guilds."""
    owner, theirs = owners(graph), guilds[graph.indices]
    backing = np.flatnonzero(theirs == guess[owner])
    # A player follows a tie that is most of what they have, so only minor ties are a fair sample.
    sample = slice(None, None, graph.nnz // _SAMPLE + 1)
    closeness, mine = graph.data[sample], guilds[owner[sample]]
    fair = (closeness < graph.sum(axis=1)[owner[sample]] / 3) & (mine != NONE)
    closeness, inside = closeness[fair], (mine == theirs[sample])[fair]
    bounds = np.quantile(closeness, np.arange(1, _CLASSES) / _CLASSES) if fair.any() else []
    kind = np.searchsorted(bounds, closeness)
    across = (np.bincount(kind[~inside], minlength=_CLASSES) + 1) / (
        np.bincount(kind, minlength=_CLASSES) + 2
    )
    evidence = np.log(across)[np.searchsorted(bounds, graph.data[backing])]
    return np.exp(np.bincount(owner[backing], evidence, minlength=len(guilds)))


def _calibration_factor(seeds: Int32s, guilds: Int32s, guess: Int32s, claimed: Floats) -> float:
    """Right guesses for hidden known members, as a share of those claimed, and at most one.

    Each stands for their share of the players who were placed in their guild.
    """
    tested = np.flatnonzero((seeds != NONE) & (guess != NONE))
    slots = int(seeds.max()) + 1
    placed = np.bincount(guilds[(seeds == NONE) & (guilds != NONE)], minlength=slots)
    weight = placed[seeds[tested]] / np.bincount(seeds[tested], minlength=slots)[seeds[tested]]
    if not weight.any():
        return 1.0
    weight /= weight.mean()
    right = weight @ (guess[tested] == seeds[tested])
    return min(1.0, float((right + _TRUST) / (weight @ claimed[tested] + _TRUST)) / _ALLOWANCE)
