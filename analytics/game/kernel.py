"""The game's compiled loop: players take turns to move to the guild that they like best.

Nothing here has an entry for each pair. Ties are read from a sparse graph, and what a
player makes of all the strangers in a guild follows from that guild's totals. Each optional term
of the utility is an argument that may be `None`, so Numba compiles only the terms that are used.
"""

from typing import NamedTuple

import numpy as np

from ...model.jit import helper, kernel
from ...model.ties import NONE
from ..compiled import Flags, Floats, Int32s, Int64s


class Affinity(NamedTuple):
    """Guild-mates `i` and `j` are worth `pull` if they are tied, less `mass[i] * mass[j]`."""

    start: Int64s
    neighbour: Int32s
    pull: Floats
    mass: Floats


class Paths(NamedTuple):
    """Untied guild-mates with a common neighbour are worth `reward` for each, and lose no mass."""

    reward: float
    shared: Int32s
    reached: Int32s


class Spread(NamedTuple):
    """A guild is worth `belonging`, and `weight` times what one adds to its skills' sum of squares.

    Unless `anywhere` is set, players consider only their own guild and those of their contacts.
    """

    level: Floats
    has: Flags
    weight: float
    belonging: Floats
    anywhere: bool


class Distances(NamedTuple):
    """Guild-mates are worth `weight` times their distance, at least `floor`, or its inverse."""

    level: Floats
    has: Flags
    weight: float
    inverse: bool
    floor: float


class Guilds(NamedTuple):
    """Each player's guild, and each guild's totals. `vacancies` lets players found new guilds."""

    of: Int32s
    size: Int32s
    mass: Floats
    skilled: Floats
    skill_sum: Floats
    vacancies: bool


class Offers(NamedTuple):
    """Room for one player's options. `guild` lists them, and the others are indexed by guild."""

    guild: Int32s
    listed: Flags
    utility: Floats


@helper
def _count(
    player: int, sign: int, affinity: Affinity, spread: Spread | None, guilds: Guilds
) -> None:
    """Add a player to their guild's totals, or take them out."""
    guild = guilds.of[player]
    if guild != NONE:
        guilds.size[guild] += sign
        guilds.mass[guild] += sign * affinity.mass[player]
        if spread is not None and spread.has[player]:
            guilds.skilled[guild] += sign
            for skill in range(spread.level.shape[1]):
                guilds.skill_sum[guild, skill] += sign * spread.level[player, skill]


@helper
def _offer(offers: Offers, count: int, guild: int, utility: float) -> int:
    if guild == NONE:
        return count
    if offers.listed[guild]:
        offers.utility[guild] += utility
        return count
    offers.listed[guild], offers.utility[guild], offers.guild[count] = True, utility, guild
    return count + 1


@helper
def _offer_paths(
    player: int, affinity: Affinity, paths: Paths, guilds: Guilds, offers: Offers, count: int
) -> int:
    start, neighbour = affinity.start, affinity.neighbour
    reached = 0
    for tie in range(start[player], start[player + 1]):
        for onward in range(start[neighbour[tie]], start[neighbour[tie] + 1]):
            other = neighbour[onward]
            if paths.shared[other] == 0:
                paths.reached[reached] = other
                reached += 1
            paths.shared[other] += 1
    paths.shared[player] = 0
    for tie in range(start[player], start[player + 1]):
        paths.shared[neighbour[tie]] = 0
    for index in range(reached):
        other = paths.reached[index]
        if paths.shared[other]:
            worth = (
                paths.reward * paths.shared[other] + affinity.mass[player] * affinity.mass[other]
            )
            count = _offer(offers, count, guilds.of[other], worth)
            paths.shared[other] = 0
    return count


@helper
def _offer_distances(
    player: int, distances: Distances, guilds: Guilds, offers: Offers, count: int
) -> int:
    level = distances.level
    for other in range(len(level)):
        if other != player and distances.has[other] and guilds.of[other] != NONE:
            square = 0.0
            for skill in range(level.shape[1]):
                square += (level[player, skill] - level[other, skill]) ** 2
            distance = max(np.sqrt(square), distances.floor)
            worth = 1 / distance if distances.inverse else distance
            count = _offer(offers, count, guilds.of[other], distances.weight * worth)
    return count


@helper
def _offer_spread(player: int, spread: Spread, guilds: Guilds, offers: Offers, count: int) -> int:
    if spread.anywhere:
        for guild in range(len(guilds.size)):
            if guilds.size[guild]:
                count = _offer(offers, count, guild, 0.0)
    level = spread.level
    for index in range(count):
        guild = offers.guild[index]
        members, square = guilds.skilled[guild], 0.0
        for skill in range(level.shape[1]):
            square += (members * level[player, skill] - guilds.skill_sum[guild, skill]) ** 2
        added = square / (members * (members + 1)) if members else 0.0
        offers.utility[guild] += spread.belonging[player] + spread.weight * added
    return count


@helper
def _gather(
    player: int,
    affinity: Affinity,
    paths: Paths | None,
    spread: Spread | None,
    distances: Distances | None,
    guilds: Guilds,
    offers: Offers,
) -> int:
    """List the player's own guild and every guild that could be worth more than being alone.

    The player must be out of the totals. The caller clears `offers.listed`.
    """
    own = guilds.of[player]
    count = _offer(offers, 0, own, 0.0)
    for tie in range(affinity.start[player], affinity.start[player + 1]):
        count = _offer(offers, count, guilds.of[affinity.neighbour[tie]], affinity.pull[tie])
    if guilds.vacancies and guilds.size[own]:
        vacant = player
        while guilds.size[vacant]:
            vacant = (vacant + 1) % len(guilds.size)
        count = _offer(offers, count, vacant, 0.0)
    if paths is not None:
        count = _offer_paths(player, affinity, paths, guilds, offers, count)
    if distances is not None and distances.has[player]:
        count = _offer_distances(player, distances, guilds, offers, count)
    if spread is not None and spread.has[player]:
        count = _offer_spread(player, spread, guilds, offers, count)
    for index in range(count):
        guild = offers.guild[index]
        offers.utility[guild] -= affinity.mass[player] * guilds.mass[guild]
    return count


@kernel
def appraise(
    player: int,
    affinity: Affinity,
    paths: Paths | None,
    spread: Spread | None,
    distances: Distances | None,
    guilds: Guilds,
    offers: Offers,
) -> None:
    """Leave in `offers` what the listed guilds are worth to the player."""
    _count(player, -1, affinity, spread, guilds)
    _gather(player, affinity, paths, spread, distances, guilds, offers)
    _count(player, 1, affinity, spread, guilds)


@kernel
def take_turns(
    order: Int32s,
    awake: Flags,
    threshold: float,
    affinity: Affinity,
    paths: Paths | None,
    spread: Spread | None,
    distances: Distances | None,
    guilds: Guilds,
    offers: Offers,
) -> int:
    """Give each awake player in `order` a turn, wake movers' contacts, and count the moves."""
    moves = 0
    for player in order:
        if not awake[player]:
            continue
        awake[player] = False
        _count(player, -1, affinity, spread, guilds)
        count = _gather(player, affinity, paths, spread, distances, guilds, offers)
        own = guilds.of[player]
        choice, best = own, threshold + (0.0 if own == NONE else offers.utility[own])
        if not guilds.vacancies and best < 0:
            choice, best = NONE, 0.0
        for index in range(count):
            guild = offers.guild[index]
            offers.listed[guild] = False
            if offers.utility[guild] > best:
                choice, best = guild, offers.utility[guild]
        guilds.of[player] = choice
        _count(player, 1, affinity, spread, guilds)
        if choice != own:
            moves += 1
            for tie in range(affinity.start[player], affinity.start[player + 1]):
                other = affinity.neighbour[tie]
                awake[other] |= guilds.of[other] != choice
    return moves
