"""Playing a game to equilibrium."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...model.limits import MAX_ROUNDS
from ...model.ties import NONE
from ..compiled import Floats, Int32s
from .kernel import Affinity, Distances, Guilds, Offers, Paths, Spread, appraise, take_turns

_RUNS = 3_000
_ROUNDING = 1e-9
"""A gain below this may be an error of floating point, and acting on it could go round for ever."""


@dataclass(frozen=True, slots=True)
class Outcome:
    guilds: Int32s
    converged: bool


@dataclass(frozen=True, slots=True)
class Game:
    """What guilds are worth to players: the sum of the terms given, in multiples of `unit`.

    Every term is symmetric between two players or is a player's share in a total. Each move thus
    raises one bounded potential by the mover's gain, and so play ends.
    """

    affinity: Affinity
    path_reward: float | None = None
    spread: Spread | None = None
    distances: Distances | None = None
    unit: float = 1.0

    @property
    def players(self) -> int:
        return len(self.affinity.mass)

    def without_skills(self) -> "Game":
        return replace(self, spread=None, distances=None)

    def play(
        self,
        guilds: Int32s,
        order: Int32s,
        *,
        founding: bool,
        threshold: float = 0.0,
        max_rounds: int = MAX_ROUNDS,
        thorough: bool = True,
    ) -> Outcome:
        """Let the players in `order` join, switch or stay until none gains more than `threshold`.

        Everyone else stays as `guilds` has them. With `founding`, players without a guild start in
        one of their own and anyone may leave to found another. Otherwise the only guilds are those
        that have members at the start, and having none is worth zero.

        After the first round only the contacts of movers take a turn. Once they are content, a
        round of everyone proves the equilibrium, unless `thorough` is false.
        """
        state = self._state(guilds, founding)
        terms, offers = self._terms(), _offers(len(state.size))
        awake, everyone = np.ones(self.players, np.bool_), True
        least_gain = threshold / self.unit + _ROUNDING
        for _ in range(max_rounds):
            if take_turns(order, awake, least_gain, *terms, state, offers):
                everyone = False
            elif everyone or not thorough:
                return Outcome(state.of, converged=True)
            else:
                awake[:] = everyone = True
        return Outcome(state.of, converged=False)

    def utilities(self, guilds: Int32s, players: Sequence[int]) -> Floats:
        """A row for each of these players: each guild's worth, with all others where they are."""
        state, terms = self._state(guilds, founding=False), self._terms()
        worth = np.empty((len(players), len(state.size)))
        for row, player in enumerate(players):
            offers = _offers(len(state.size))
            appraise(player, *terms, state, offers)
            strangers = -self.affinity.mass[player] * state.mass
            worth[row] = self.unit * np.where(offers.listed, offers.utility, strangers)
        return worth

    def _terms(self) -> tuple[Affinity, Paths | None, Spread | None, Distances | None]:
        paths = None
        if self.path_reward is not None:
            shared, reached = np.zeros((2, self.players), np.int32)
            paths = Paths(self.path_reward, shared, reached)
        return self.affinity, paths, self.spread, self.distances

    def _state(self, guilds: Int32s, founding: bool) -> Guilds:
        of = guilds.astype(np.int32)
        slots = int(of.max(initial=NONE)) + 1
        if founding:
            alone = np.flatnonzero(of == NONE)
            of[alone] = slots + np.arange(len(alone))
            slots = max(slots + len(alone), self.players)
        members = np.flatnonzero(of != NONE)
        size = np.bincount(of[members], minlength=slots).astype(np.int32)
        mass, skilled = np.zeros((2, slots))
        np.add.at(mass, of[members], self.affinity.mass[members])
        skill_sum = np.zeros((slots, 0 if self.spread is None else self.spread.level.shape[1]))
        if self.spread is not None:
            members = members[self.spread.has[members]]
            np.add.at(skilled, of[members], 1.0)
            np.add.at(skill_sum, of[members], self.spread.level[members])
        return Guilds(of, size, mass, skilled, skill_sum, founding)


def shuffle(players: NDArray[np.intp], rng: np.random.Generator) -> Int32s:
    """A random order. Many players move in runs, whose ties lie side by side in memory."""
    run = len(players) // _RUNS + 1
    places = (rng.permutation(-(-len(players) // run))[:, None] * run + np.arange(run)).ravel()
    return np.asarray(players[places[places < len(players)]], np.int32)


def _offers(slots: int) -> Offers:
    return Offers(np.empty(slots, np.int32), np.zeros(slots, np.bool_), np.zeros(slots))
