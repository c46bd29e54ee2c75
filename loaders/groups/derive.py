"""From presence rows to sessions, time online and observed stretches.

Rows become sweeps, then visits, then groups. Each step looks only so far around, which gives the
guarantee that loading rests on: the sessions whose last second falls in a UTC day, and that day's
time online, observed stretches and interval, depend only on the set of rows within `REACH` days.
"""

from dataclasses import dataclass
from statistics import median_high

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model import limits
from ...model.errors import LimitError
from ...model.tables import OBSERVED, ONLINE, PLAYED, table
from ...model.time import DAY, iso
from .cohorts import find_groups
from .sweeps import Ints, Sweeps
from .visits import (
    OPEN_WORLD,
    Sightings,
    cut_at_midnights,
    find_sightings,
    find_time_online,
    find_visits,
)
from .zones import WORLD, find_zones

REACH = 2


@dataclass(frozen=True, slots=True)
class Derived:
    played: pd.DataFrame
    online: pd.DataFrame
    observed: pd.DataFrame
    intervals: dict[int, int]
    """Seconds between sweeps, for each day on which one starts."""


@dataclass(frozen=True, slots=True)
class _Trace:
    """Presence in numbers, which index `players` and `zones`."""

    players: "pd.Index[str]"
    zones: pd.DataFrame
    sightings: Sightings
    sweeps: Sweeps


def derive(rows: pd.DataFrame, zones: pd.DataFrame) -> Derived:
    """All that follows from these `PRESENCE` rows, whatever their order."""
    if rows.empty:
        return Derived(table(PLAYED), table(ONLINE), table(OBSERVED), {})
    trace = _number(rows, zones)
    return Derived(
        _played(trace), _online(trace), _observed(trace.sweeps), _intervals(trace.sweeps)
    )


def check_crowds(rows: pd.DataFrame, zones: pd.DataFrame) -> None:
    """Refuse rows that put more than `limits.ZONE_CROWD` players in an instanced zone at once."""
    if len(rows) <= limits.ZONE_CROWD or rows["player"].nunique() <= limits.ZONE_CROWD:
        return
    trace = _number(rows, zones)
    inside = trace.sightings.zone != OPEN_WORLD
    places = trace.sightings.sweep[inside] * len(zones) + trace.sightings.zone[inside]
    places, crowds = np.unique(places, return_counts=True)
    if crowds.max(initial=0) > limits.ZONE_CROWD:
        sweep, zone = divmod(places[crowds.argmax()], len(zones))
        raise LimitError(
            f"{crowds.max():,} players are in {trace.zones['zone'].iloc[zone]!r} at "
            f"{iso(trace.sweeps.start[sweep])}, and the limit for an instanced zone is "
            f"{limits.ZONE_CROWD:,}. If it is an open zone, give it the activity {WORLD!r} "
            "with --zones."
        )


def _number(rows: pd.DataFrame, zones: pd.DataFrame) -> _Trace:
    # Numbers follow the order of names, so that comparing them means the same in any set of rows.
    zones = zones.sort_values("zone", ignore_index=True)
    player, players = pd.factorize(rows["player"], sort=True)
    name, names = pd.factorize(rows["zone"].fillna(""))
    zone = find_zones(names, zones)
    zone[np.isin(zone, np.flatnonzero(zones["activity"] == WORLD))] = OPEN_WORLD
    return _Trace(players, zones, *find_sightings(player, rows["time"].to_numpy(), zone[name]))


def _played(trace: _Trace) -> pd.DataFrame:
    visits = find_visits(trace.sightings, trace.sweeps)
    if not len(visits.player):
        return table(PLAYED)
    start, end = trace.sweeps.start[visits.first], trace.sweeps.end[visits.last]
    sizes = trace.zones["size"].fillna(limits.GROUP_SIZE).clip(1, limits.GROUP_SIZE)
    digest = _digest(
        _hash(trace.players.to_frame())[visits.player],
        _hash(trace.zones[["zone", "activity"]])[visits.zone],
        start,
        end,
    )
    group = find_groups(visits, trace.sweeps, sizes.to_numpy(np.int64)[visits.zone], digest)

    groups, run = np.unique(group, return_inverse=True)
    session_digest = np.zeros(len(groups), np.uint64)
    np.add.at(session_digest, run, digest)
    ids = pd.array([f"{number:016x}" for number in session_digest.tolist()], dtype="str")
    order = np.lexsort((start, run))
    return table(
        PLAYED,
        {
            "run": run[order],
            "session": ids[run[order]],
            "activity": trace.zones["activity"].array[visits.zone[order]],
            "zone": trace.zones["zone"].array[visits.zone[order]],
            "player": trace.players[visits.player[order]],
            "start": start[order],
            "end": end[order],
        },
    )


def _hash(frame: pd.DataFrame) -> NDArray[np.uint64]:
    return np.asarray(pd.util.hash_pandas_object(frame, index=False), np.uint64)


def _digest(*columns: NDArray[np.uint64] | Ints) -> NDArray[np.uint64]:
    """A hash of each visit, mixed well enough that a sum of them names a session."""
    digest = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        digest = pd.util.hash_array(digest ^ column.astype(np.uint64))
    return digest


def _online(trace: _Trace) -> pd.DataFrame:
    player, start, end = find_time_online(trace.sightings, trace.sweeps)
    keys, row = np.unique(start // DAY * len(trace.players) + player, return_inverse=True)
    day, player = np.divmod(keys, len(trace.players))
    seconds = np.bincount(row, end - start)
    return table(ONLINE, {"day": day * DAY, "player": trace.players[player], "seconds": seconds})


def _observed(sweeps: Sweeps) -> pd.DataFrame:
    _, start, end = cut_at_midnights(
        sweeps.start[sweeps.follows_outage], sweeps.end[sweeps.precedes_outage]
    )
    return table(OBSERVED, {"start": start, "end": end})


def _intervals(sweeps: Sweeps) -> dict[int, int]:
    days, firsts = np.unique(sweeps.start // DAY * DAY, return_index=True)
    by_day = np.split(sweeps.interval, firsts[1:])
    return dict(zip(days.tolist(), (median_high(day.tolist()) for day in by_day), strict=True))
