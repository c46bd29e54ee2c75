"""Visits and time online: what a player's sightings add up to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...model.time import DAY, HOUR
from ..arrays import Ints, Mask, changes, cumcount
from .sweeps import LATE, Sweeps, find_sweeps

OPEN_WORLD = -1

LONG_STAY = 12 * HOUR
"""A visit that has lasted this long is cut at the next `_MARK` of the clock and starts anew, so
that no session depends on the distant past."""

_MARK = 4 * HOUR


@dataclass(frozen=True, slots=True)
class Sightings:
    """One entry for each player and sweep, by player and then time."""

    player: Ints
    zone: Ints
    sweep: Ints
    wait: Ints
    """Seconds from the player's row before to their first in this sweep."""


@dataclass(frozen=True, slots=True)
class Visits:
    """Stays in instanced zones, from a first sweep to a last."""

    player: Ints
    zone: Ints
    first: Ints
    last: Ints
    arrival_seen: Mask
    departure_seen: Mask


def find_sightings(player: Ints, time: Ints, zone: Ints) -> tuple[Sightings, Sweeps]:
    """Sort rows into sweeps. Of a player's rows in one sweep, the latest counts."""
    times = np.sort(pd.unique(time))
    shape = (int(player.max()) + 1, len(times), int(zone.max()) - OPEN_WORLD + 1)
    packed = np.ravel_multi_index((player, np.searchsorted(times, time), zone - OPEN_WORLD), shape)
    player, moment, zone = np.unravel_index(np.sort(packed), shape)
    sweeps, sweep_of_moment = find_sweeps(times, player, moment)
    sweep = sweep_of_moment[moment]
    earliest = changes(player, sweep)
    latest = np.roll(earliest, -1)
    wait = np.diff(times[moment], prepend=0)[earliest]
    return Sightings(player[latest], zone[latest] + OPEN_WORLD, sweep[latest], wait), sweeps


def find_visits(sightings: Sightings, sweeps: Sweeps) -> Visits:
    """Join sightings in one zone into visits, across one sweep offline or in the open world."""
    inside = sightings.zone != OPEN_WORLD
    player, zone, sweep = sightings.player[inside], sightings.zone[inside], sightings.sweep[inside]
    time = sweeps.start[sweep]
    arrives = changes(player, zone)
    arrives[1:] |= np.diff(time) > (LATE + 1) * sweeps.interval[sweep[1:]]

    arrived = time[arrives][np.cumsum(arrives) - 1]
    mark = time // _MARK * _MARK
    cut = changes(mark) & (mark - arrived >= LONG_STAY)

    opens = arrives | cut
    closes = np.roll(opens, -1)
    return Visits(
        player[opens],
        zone[opens],
        sweep[opens],
        sweep[closes],
        arrival_seen=~(cut[opens] | sweeps.follows_outage[sweep[opens]]),
        departure_seen=~(np.roll(cut, -1)[closes] | sweeps.precedes_outage[sweep[closes]]),
    )


def find_time_online(sightings: Sightings, sweeps: Sweeps) -> tuple[Ints, Ints, Ints]:
    """Player, start and end of each unbroken stretch online, cut at midnights."""
    start, end = sweeps.start[sightings.sweep], sweeps.end[sightings.sweep]
    # A punctual heartbeat may still skip a sweep, by falling just before and just after it.
    missed = sightings.wait[1:] > LATE * sweeps.interval[sightings.sweep[:-1]]
    opens = changes(sightings.player)
    opens[1:] |= missed & (start[1:] > end[:-1])
    stretch, start, end = cut_at_midnights(start[opens], end[np.roll(opens, -1)])
    return sightings.player[opens][stretch], start, end


def cut_at_midnights(start: Ints, end: Ints) -> tuple[Ints, Ints, Ints]:
    """The pieces of these stretches within UTC days: whose each is, its start and its end."""
    days = (end - 1) // DAY - start // DAY + 1
    stretch = np.repeat(np.arange(len(start)), days)
    midnight = (start[stretch] // DAY + cumcount(stretch)) * DAY
    return stretch, np.maximum(start[stretch], midnight), np.minimum(end[stretch], midnight + DAY)
