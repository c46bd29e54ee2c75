"""Who writes to whom in the simulated world, and who attacks whom."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..sweeps import Ints
from .society import FRIENDS, NONE, Floats, Society

_CONTACTS = 12


@dataclass(frozen=True, slots=True)
class Habits:
    """Each player has a fixed standing in whichever guild they are in, and each of their contacts
    is whoever stands nearest to some point. So contacts last while members come and go."""

    messages_a_day: Floats
    standing: Floats
    points: Floats


def form_habits(players: int, random: Generator) -> Habits:
    # Squaring crowds the points at the top of a guild, which makes hubs of its officers.
    return Habits(
        random.lognormal(-0.2, 1, players),
        random.random(players),
        random.random((players, _CONTACTS)) ** 2,
    )


def send_messages(
    society: Society, habits: Habits, day: int, random: Generator
) -> tuple[Ints, Ints]:
    """Source and target of a day's messages."""
    guild, keenness = society.guild[day], society.keenness[day]
    source = np.repeat(np.arange(society.players), random.poisson(habits.messages_a_day * keenness))
    contact = (random.random(len(source)) ** 1.5 * _CONTACTS).astype(np.int64)
    target = np.where(
        random.random(len(source)) < 0.25,
        random.integers(society.players, size=len(source)),
        society.friends[source, contact % FRIENDS],
    )

    drifting = random.random(len(source)) < society.drift[day, source]
    wanted = np.where(drifting, society.leaning[day, source], guild[source])
    members = np.flatnonzero((guild != NONE) & (keenness > 0))
    if len(members):
        members = members[np.argsort((guild + habits.standing)[members])]
        point = wanted + habits.points[source, contact]
        below = np.searchsorted((guild + habits.standing)[members], point)
        last = np.searchsorted(guild[members], wanted, side="right") - 1
        member = members[np.minimum(below, last)]
        loyal = drifting | (random.random(len(source)) < society.loyalty[source])
        target = np.where(loyal & (guild[member] == wanted), member, target)

    sent = (source != target) & (keenness[target] > 0)
    source, target = source[sent], target[sent]
    answered = random.random(len(source)) < 0.3 * np.minimum(keenness[target], 1)
    return np.append(source, target[answered]), np.append(target, source[answered])


def launch_attacks(society: Society, day: int, random: Generator) -> tuple[Ints, Ints]:
    """Source and target of a day's attacks, which seldom hit a guild-mate."""
    guild, keenness = society.guild[day], society.keenness[day]
    source = np.repeat(np.arange(society.players), random.poisson(0.2 * keenness))
    # Ids say nothing of guilds, so the next few serve as a player's neighbours on the map.
    target = (source + random.geometric(0.2, len(source))) % society.players
    spared = (guild[source] == guild[target]) & (guild[source] != NONE)
    hit = (source != target) & (~spared | (random.random(len(source)) < 0.1))
    return source[hit], target[hit]
