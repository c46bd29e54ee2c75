"""The simulated players: their friends, their guilds from day to day, and how much they play."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...model.ties import NONE
from ..arrays import Floats, Ints

TOP_LEVEL = 70
FRIENDS = 4
SPARE_GUILDS = 2
"""They have a name and a team but no members, unless a split or a renaming is planted."""

_GUILDED = 0.88
_LEAVE_RATE = 0.012
"""A player's daily chance of starting to drift towards another guild."""
_COLLAPSE_RATE = 0.005
"""A guild's daily chance of starting to collapse."""
_QUIT_RATE = 0.005
"""A player's daily chance of leaving the game for good."""
_MAX_DRIFT_DAYS = 10


@dataclass(frozen=True, slots=True)
class Population:
    """Arrays have an entry for each player. Those from `guild` on have a row for each day."""

    guilds: int
    friends: Ints
    """Contacts that owe nothing to guilds."""
    first_level: Ints
    guild_share: Floats
    """The share of a player's contacts who are guild-mates, before any drift."""
    guild: NDArray[np.int32]
    next_guild: NDArray[np.int32]
    """The guild that a player is drifting towards."""
    drift: NDArray[np.float32]
    """The share of their contacts that has moved to it, from 0 to 1."""
    play_rate: NDArray[np.float32]
    """How much they play: about 1, and 0 while away."""

    @property
    def players(self) -> int:
        return len(self.guild_share)

    def level(self, day: int) -> Ints:
        return np.minimum(self.first_level + day // 3, TOP_LEVEL)

    def draw_actors(self, day: int, rate: float | Floats, random: Generator) -> Ints:
        """The player of each of a day's acts, of which one who plays as usual has `rate`."""
        return np.repeat(np.arange(self.players), random.poisson(rate * self.play_rate[day]))


def draw_population(players: int, days: int, random: Generator) -> Population:
    # Quitting and collapse are slowed in long worlds, which would otherwise empty.
    pace = min(1.0, 60 / days)
    guild = _first_guilds(players, random)
    friends = random.integers(players, size=(players, FRIENDS))
    guild_share = random.beta(6, 2.5, players)
    levelling = random.random(players) < 0.25
    first_level = np.where(levelling, random.integers(10, 60, players), TOP_LEVEL)
    return Population(
        int(guild.max()) + 1,
        friends,
        first_level,
        guild_share,
        *_guild_history(guild, friends, guild_share, days, pace, random),
        _play_rates(guild_share, days, pace, random),
    )


def _first_guilds(players: int, random: Generator) -> Ints:
    largest = max(6, min(120, players / 4))
    sizes = random.lognormal(np.log(24), 0.6, players // 6 + 1).clip(6, largest)
    place = random.permutation(players)
    guild = np.searchsorted(np.cumsum(sizes), place, side="right")
    return np.where(place < _GUILDED * players, guild, NONE)


def _guild_history(
    guild: Ints, friends: Ints, guild_share: Floats, days: int, pace: float, random: Generator
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
    """Players drift towards a friend's guild for some days, and mostly move.

    Some go without warning, some stay, and some end up in no guild. Those with the fewest
    contacts in their guild drift most often, and in a collapsing guild everyone does.
    """
    players = len(guild)
    guilds, next_guilds = np.empty((2, days, players), np.int32)
    drifts = np.empty((days, players), np.float32)
    next_guild = np.full(players, NONE)
    drifting = np.zeros(players, bool)
    since, until = np.zeros((2, players), np.int64)
    collapse_until = np.full(guild.max() + 1, -np.inf)

    # Starting early means that the first days already have players about to move.
    for day in range(-_MAX_DRIFT_DAYS, days):
        decided = drifting & (until == day)
        drifting &= ~decided
        outcome = random.random(players)
        destination = np.where(outcome < 0.65, next_guild, NONE)
        guild = np.where(decided & (outcome < 0.8), destination, guild)

        collapse_until[random.random(len(collapse_until)) < _COLLAPSE_RATE * pace] = day + 10
        collapsing = (guild != NONE) & (collapse_until[guild] > day)
        leave_rate = np.where(collapsing, 0.2, _LEAVE_RATE * ((1 - guild_share) / 0.33) ** 2)
        leave_rate[guild == NONE] = 2 * _LEAVE_RATE
        friend = friends[np.arange(players), random.integers(FRIENDS, size=players)]
        host = np.where(random.random(players) < 0.8, friend, random.permutation(players))
        starts = ~drifting & (random.random(players) < leave_rate) & (guild[host] != guild)
        starts &= ~collapsing[host]
        drifting |= starts
        next_guild[starts], since[starts] = guild[host[starts]], day
        drift_days = random.integers(-1, _MAX_DRIFT_DAYS + 1, starts.sum())
        until[starts] = day + np.maximum(drift_days, 1)

        if day >= 0:
            guilds[day] = guild
            next_guilds[day] = np.where(drifting, next_guild, NONE)
            drifts[day] = drifting * np.minimum((day - since) / 8, 0.7)
    return guilds, next_guilds, drifts


def _play_rates(
    guild_share: Floats, days: int, pace: float, random: Generator
) -> NDArray[np.float32]:
    """Most who quit fade out first. Others only take a holiday, and a few arrive late."""
    players = len(guild_share)
    base_rate = random.lognormal(0, 0.45, players)
    quits = random.exponential(base_rate * guild_share / 0.6 / (_QUIT_RATE * pace))
    fading = np.where(random.random(players) < 0.7, random.uniform(3, 14, players), 0.01)
    arrives = np.where(random.random(players) < 0.05, random.integers(days, size=players), 0)
    holiday, length = random.integers(60, size=players), random.integers(1, 7, players)
    play_rate = np.empty((days, players), np.float32)
    for day in range(days):
        here = (day >= arrives) & ((day - holiday) % 60 >= length)
        play_rate[day] = base_rate * here * np.clip((arrives + quits - day) / fading, 0, 1)
    return play_rate
