"""The simulated players: their friends, their guilds from day to day, and how keenly they play."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..sweeps import Ints

NONE = -1
"""In place of a guild or a team."""

TOP_LEVEL = 70
FRIENDS = 4

_GUILDED = 0.88
_UNREST = 0.012
"""A settled player's daily chance of starting to think of another guild."""
_CRISIS = 0.005
"""A guild's daily chance of starting to collapse."""
_QUITTING = 0.005
"""A player's daily chance of leaving the game for good."""
_LONGEST_DOUBT = 10

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Society:
    """Arrays have an entry for each player. Those from `guild` on have a row for each day."""

    guilds: int
    friends: Ints
    """Contacts that owe nothing to guilds."""
    first_level: Ints
    loyalty: Floats
    """The share of a settled player's contacts who are guild-mates."""
    guild: NDArray[np.int32]
    leaning: NDArray[np.int32]
    """The guild that a restless player is thinking of."""
    drift: NDArray[np.float32]
    """How far they have turned from their own guild, from 0 to 1."""
    keenness: NDArray[np.float32]
    """How much they play: about 1, and 0 while away."""

    @property
    def players(self) -> int:
        return len(self.loyalty)

    def level(self, day: int) -> Ints:
        return np.minimum(self.first_level + day // 3, TOP_LEVEL)


def found_society(players: int, days: int, random: Generator) -> Society:
    # Quitting and collapse are slowed in long worlds, which would otherwise empty.
    pace = min(1.0, 60 / days)
    guild = _first_guilds(players, random)
    friends = random.integers(players, size=(players, FRIENDS))
    loyalty = random.beta(6, 2.5, players)
    levelling = random.random(players) < 0.25
    first_level = np.where(levelling, random.integers(10, 60, players), TOP_LEVEL)
    return Society(
        int(guild.max()) + 1,
        friends,
        first_level,
        loyalty,
        *_guild_history(guild, friends, loyalty, days, pace, random),
        _keenness(loyalty, days, pace, random),
    )


def _first_guilds(players: int, random: Generator) -> Ints:
    sizes = random.lognormal(np.log(24), 0.6, players // 6 + 1).clip(
        6, max(6, min(120, players / 4))
    )
    place = random.permutation(players)
    guild = np.searchsorted(np.cumsum(sizes), place, side="right")
    return np.where(place < _GUILDED * players, guild, NONE)


def _guild_history(
    guild: Ints, friends: Ints, loyalty: Floats, days: int, pace: float, random: Generator
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
    """Players grow restless, drift towards a friend's guild for some days, and mostly move.

    Some go without warning, some think better of it, and some end up in no guild. The least loyal
    are the most restless, and in a collapsing guild everyone is.
    """
    players = len(guild)
    guilds, leanings = np.empty((2, days, players), np.int32)
    drifts = np.empty((days, players), np.float32)
    leaning = np.full(players, NONE)
    restless = np.zeros(players, bool)
    since, until = np.zeros((2, players), np.int64)
    crisis_until = np.full(guild.max() + 1, -np.inf)

    # Starting early means that the first days already have players about to move.
    for day in range(-_LONGEST_DOUBT, days):
        decided = restless & (until == day)
        restless &= ~decided
        outcome = random.random(players)
        guild = np.where(decided & (outcome < 0.8), np.where(outcome < 0.65, leaning, NONE), guild)

        crisis_until[random.random(len(crisis_until)) < _CRISIS * pace] = day + 10
        collapsing = (guild != NONE) & (crisis_until[guild] > day)
        unrest = np.where(collapsing, 0.2, _UNREST * ((1 - loyalty) / 0.33) ** 2)
        unrest[guild == NONE] = 2 * _UNREST
        friend = friends[np.arange(players), random.integers(FRIENDS, size=players)]
        host = np.where(random.random(players) < 0.8, friend, random.permutation(players))
        stirred = ~restless & (random.random(players) < unrest) & (guild[host] != guild)
        stirred &= ~collapsing[host]
        restless |= stirred
        leaning[stirred], since[stirred] = guild[host[stirred]], day
        doubt = random.integers(-1, _LONGEST_DOUBT + 1, stirred.sum())
        until[stirred] = day + np.maximum(doubt, 1)

        if day >= 0:
            guilds[day] = guild
            leanings[day] = np.where(restless, leaning, NONE)
            drifts[day] = restless * np.minimum((day - since) / 8, 0.7)
    return guilds, leanings, drifts


def _keenness(loyalty: Floats, days: int, pace: float, random: Generator) -> NDArray[np.float32]:
    """Most who quit fade out first. Others only take a holiday, and a few arrive late."""
    players = len(loyalty)
    habit = random.lognormal(0, 0.45, players)
    quits = random.exponential(habit * loyalty / 0.6 / (_QUITTING * pace))
    fading = np.where(random.random(players) < 0.7, random.uniform(3, 14, players), 0.01)
    arrives = np.where(random.random(players) < 0.05, random.integers(days, size=players), 0)
    holiday, length = random.integers(60, size=players), random.integers(1, 7, players)
    keenness = np.empty((days, players), np.float32)
    for day in range(days):
        here = (day >= arrives) & ((day - holiday) % 60 >= length)
        keenness[day] = habit * here * np.clip((arrives + quits - day) / fading, 0, 1)
    return keenness
