"""Visits and time online: what a player's sightings add up to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...model.time import DAY, HOUR, MINUTE
from ..arrays import Ints, Mask, changes, cumcount
from .sweeps import LATE, Sweeps, find_sweeps

OPEN_WORLD = -1

LONG_STAY = 12 * HOUR
"""A visit that has lasted this long is cut at the next multiple of `_CUT_STEP` and starts anew, so
that no session depends on the distant past."""

_CUT_STEP = 4 * HOUR


@dataclass(frozen=True, slots=True)
class Sightings:
    """One entry for each player and sweep, by player and then time."""

    players: "pd.Index[str]"
    sweeps: Sweeps
    player: Ints
    zone: Ints
    sweep: Ints
    wait: Ints
    """Seconds from the player's row before to their first in this sweep."""


@dataclass(frozen=True, slots=True)
class Visits:
    """Stays in instanced zones, from a first sweep to a last."""

    players: "pd.Index[str]"
    sweeps: Sweeps
    player: Ints
    zone: Ints
    first: Ints
    last: Ints
    start: Ints
    end: Ints
    arrival_seen: Mask
    departure_seen: Mask


def find_sightings(rows: pd.DataFrame, zone: Ints) -> Sightings:
    """Sort rows into sweeps. Of a player's rows in one sweep, the latest counts."""
    player, players = pd.factorize(rows["player"], sort=True)
    times = np.sort(pd.unique(time := rows["time"].to_numpy()))
    shape = (int(player.max()) + 1, len(times), int(zone.max()) - OPEN_WORLD + 1)
    packed = np.ravel_multi_index((player, np.searchsorted(times, time), zone - OPEN_WORLD), shape)
    player, moment, zone = np.unravel_index(np.sort(packed), shape)
    sweeps, sweep_of_moment = find_sweeps(times, player, moment)
    sweep = sweep_of_moment[moment]
    earliest = changes(player, sweep)
    latest = np.roll(earliest, -1)
    wait = np.diff(times[moment], prepend=0)[earliest]
    zone = zone[latest] + OPEN_WORLD
    return Sightings(players, sweeps, player[latest], zone, sweep[latest], wait)


def find_visits(sightings: Sightings) -> Visits:
    """Join sightings in one zone into visits, across one sweep offline or in the open world."""
    sweeps, inside = sightings.sweeps, sightings.zone != OPEN_WORLD
    player, zone, sweep = sightings.player[inside], sightings.zone[inside], sightings.sweep[inside]
    time = sweeps.start[sweep]
    arrives = changes(player, zone)
    arrives[1:] |= np.diff(time) > (LATE + 1) * sweeps.interval[sweep[1:]]

    arrived = time[arrives][np.cumsum(arrives) - 1]
    mark = time // _CUT_STEP * _CUT_STEP
    cut = changes(mark) & (mark - arrived >= LONG_STAY)

    opens = arrives | cut
    closes = np.roll(opens, -1)
    first, last = sweep[opens], sweep[closes]
    times = first, last, sweeps.start[first], sweeps.end[last]
    arrival = ~(cut[opens] | sweeps.follows_outage[first])
    departure = ~(np.roll(cut, -1)[closes] | sweeps.precedes_outage[last])
    return Visits(sightings.players, sweeps, player[opens], zone[opens], *times, arrival, departure)


def spells_as_visits(stays: pd.DataFrame) -> Visits:
    """Groups are found as if there had been a sweep every minute."""
    start, end = stays["start"].to_numpy(), stays["end"].to_numpy()
    minutes = np.arange(start.min() // MINUTE * MINUTE, end.max(), MINUTE)
    sweeps = Sweeps(minutes, minutes + MINUTE, np.full(len(minutes), MINUTE))
    first, last = ((second - minutes[0]) // MINUTE for second in (start, end - 1))
    player, players = pd.factorize(stays["player"], sort=True)
    seen = start % DAY != 0, end % DAY != 0
    return Visits(players, sweeps, player, stays["zone"].to_numpy(), first, last, start, end, *seen)


def find_time_online(sightings: Sightings) -> tuple[Ints, Ints, Ints]:
    """Player, start and end of each unbroken stretch online, cut at midnights."""
    sweeps = sightings.sweeps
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
