"""Who writes to whom in the simulated world, and who attacks whom."""

import numpy as np
from numpy.random import Generator

from ...model.ties import NONE
from ..arrays import Ints
from .population import FRIENDS, Population

_CONTACTS = 12


class Contacts:
    """Each player has a fixed rank in whichever guild they are in, and each of their contacts
    is whoever ranks nearest to some point. So contacts last while members come and go."""

    def __init__(self, population: Population, random: Generator) -> None:
        self._population = population
        self._messages_a_day = random.lognormal(-0.2, 1, population.players)
        self._rank = random.random(population.players)
        # Squaring crowds the points at the top of a guild, which makes hubs of its officers.
        self._points = random.random((population.players, _CONTACTS)) ** 2

    def draw_messages(self, day: int, random: Generator) -> tuple[Ints, Ints]:
        """Source and target of a day's messages."""
        population = self._population
        guild, play_rate = population.guild[day], population.play_rate[day]
        source = population.draw_actors(day, self._messages_a_day, random)
        contact = (random.random(len(source)) ** 1.5 * _CONTACTS).astype(np.int64)
        target = np.where(
            random.random(len(source)) < 0.25,
            random.integers(population.players, size=len(source)),
            population.friends[source, contact % FRIENDS],
        )

        drifting = random.random(len(source)) < population.drift[day, source]
        wanted = np.where(drifting, population.next_guild[day, source], guild[source])
        members = np.flatnonzero((guild != NONE) & (play_rate > 0))
        if len(members):
            members = members[np.argsort((guild + self._rank)[members])]
            point = wanted + self._points[source, contact]
            below = np.searchsorted((guild + self._rank)[members], point)
            last = np.searchsorted(guild[members], wanted, side="right") - 1
            member = members[np.minimum(below, last)]
            in_guild = drifting | (random.random(len(source)) < population.guild_share[source])
            target = np.where(in_guild & (guild[member] == wanted), member, target)

        sent = (source != target) & (play_rate[target] > 0)
        source, target = source[sent], target[sent]
        answered = random.random(len(source)) < 0.3 * np.minimum(play_rate[target], 1)
        return np.append(source, target[answered]), np.append(target, source[answered])


def draw_attacks(population: Population, day: int, random: Generator) -> tuple[Ints, Ints]:
    """Source and target of a day's attacks, which seldom hit a guild-mate."""
    guild, source = population.guild[day], population.draw_actors(day, 0.2, random)
    # Ids say nothing of guilds, so the next few serve as a player's neighbours on the map.
    target = (source + random.geometric(0.2, len(source))) % population.players
    spared = (guild[source] == guild[target]) & (guild[source] != NONE)
    hit = (source != target) & (~spared | (random.random(len(source)) < 0.1))
    return source[hit], target[hit]
