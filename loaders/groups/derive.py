"""From presence rows to sessions, time online and observed stretches.

Rows become sweeps, then visits, then groups. Each step looks only so far around, which gives the
guarantee that loading rests on: the sessions whose last second falls in a UTC day, and that day's
time online, observed stretches and interval, depend only on the set of rows within `REACH` days.
Spells online are visits as they stand, and depend on the events of `EVENT_REACH` days more.
Sessions also depend on `Derived.by_times` of the `LOOK_BACK` days before.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model import limits
from ...model.errors import LimitError
from ...model.frames import TEXT
from ...model.tables import OBSERVED, ONLINE, PLAYED, ending_in, table
from ...model.time import DAY, MINUTE, UNDATED, Period, iso
from ..arrays import Ints
from ..session_log import combine_sessions
from ..spells import by_day, joined, online_spells
from .cohorts import find_groups
from .familiarity import HISTORY
from .sweeps import Sweeps
from .visits import (
    LONG_STAY,
    OPEN_WORLD,
    Sightings,
    Visits,
    cut_at_midnights,
    find_sightings,
    find_time_online,
    find_visits,
)
from .zones import WORLD, find_zones

REACH = 2
LOOK_BACK = REACH + HISTORY

_STEPS = {"start": 1, "end": -1}


@dataclass(frozen=True, slots=True)
class Derived:
    played: pd.DataFrame
    by_times: pd.DataFrame
    """`played` without the evidence of earlier weeks. It is that evidence for later ones."""
    online: pd.DataFrame
    observed: pd.DataFrame
    intervals: dict[int, int]
    """Seconds between sweeps, for each day on which one starts."""


@dataclass(frozen=True, slots=True)
class _Trace:
    """Presence in numbers, which index `players` and the zone table."""

    players: "pd.Index[str]"
    sightings: Sightings
    sweeps: Sweeps


class _Visited(NamedTuple):
    """Visits from either sightings or spells, with each one's own start and end."""

    players: "pd.Index[str]"
    visits: Visits
    sweeps: Sweeps
    start: Ints
    end: Ints


def derive(
    rows: pd.DataFrame,
    zones: pd.DataFrame,
    earlier: Sequence[pd.DataFrame] = (),
    since: int = UNDATED,
) -> Derived:
    """All that follows from these `PRESENCE` rows, whatever their order.

    `earlier` holds `by_times` of the sessions that ended by `since`, where the rows are too few.
    """
    # Numbers follow the order of names, so that comparing them means the same in any set of rows.
    zones = zones.sort_values("zone", ignore_index=True)
    sightings, spells = _split(rows)
    visited: list[_Visited] = []
    online, observed, intervals = table(ONLINE), table(OBSERVED), {}
    if len(sightings):
        trace = _number(sightings, zones)
        visited += _visited_in_sweeps(trace)
        online, observed = _online(trace, sightings), _observed(trace.sweeps)
        intervals = _intervals(trace.sweeps)
    if spells is not None:
        visited += _visited_in_spells(_stays(spells, zones))
        online, observed = _with_spells(online, observed, spells)
    by_times = combine_sessions(*(_played(each, zones, table(PLAYED)) for each in visited))
    history = combine_sessions(*earlier, ending_in(by_times, Period(since)))
    history = history[history.duplicated("run", keep=False)]
    played = combine_sessions(*(_played(each, zones, history) for each in visited))
    return Derived(played, by_times, online, observed, intervals)


def check_crowds(rows: pd.DataFrame, zones: pd.DataFrame) -> None:
    """Refuse rows that put more than `limits.ZONE_CROWD` players in an instanced zone at once."""
    if len(rows) <= limits.ZONE_CROWD or rows["player"].nunique() <= limits.ZONE_CROWD:
        return
    sightings, spells = _split(rows)
    crowds = []
    if len(sightings):
        trace = _number(sightings, zones)
        seen = {"zone": trace.sightings.zone, "time": trace.sweeps.start[trace.sightings.sweep]}
        crowds.append(pd.DataFrame(seen).value_counts())
    if spells is not None:
        stays = _stays(spells, zones)
        edges = [stays.assign(time=stays[edge], step=step) for edge, step in _STEPS.items()]
        crowds.append(pd.concat(edges).groupby(["zone", "time"])["step"].sum().cumsum())
    for crowd in crowds:
        crowd = crowd[crowd.index.get_level_values("zone") != OPEN_WORLD]
        if len(crowd) == 0 or crowd.max() <= limits.ZONE_CROWD:
            continue
        zone, time = crowd.index[int(crowd.argmax())]
        raise LimitError(
            f"{crowd.max():,} players are in {zones['zone'].iloc[zone]!r} at {iso(time)}, and the "
            f"limit for an instanced zone is {limits.ZONE_CROWD:,}. If it is an open zone, give it "
            f"the activity {WORLD!r} with --zones."
        )


def _split(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The sightings, and the spells if there are any."""
    logged = rows["event"].notna()
    if not logged.any():
        return rows, None
    spells = online_spells(rows[logged])
    return rows[~logged], spells if len(spells) else None


def _zone_numbers(names: "pd.Series[str]", zones: pd.DataFrame) -> Ints:
    name, distinct = pd.factorize(names.fillna(""))
    zone = find_zones(distinct, zones)
    zone[np.isin(zone, np.flatnonzero(zones["activity"] == WORLD))] = OPEN_WORLD
    return zone[name]


def _number(rows: pd.DataFrame, zones: pd.DataFrame) -> _Trace:
    player, players = pd.factorize(rows["player"], sort=True)
    zone = _zone_numbers(rows["zone"], zones)
    return _Trace(players, *find_sightings(player, rows["time"].to_numpy(), zone))


def _with_spells(
    online: pd.DataFrame, observed: pd.DataFrame, spells: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Where sweeps and spells both give a player's time online on a day, the longer counts."""
    days = by_day(joined(spells, ["player"]))
    days = days.assign(day=days["start"] // DAY * DAY, seconds=days["end"] - days["start"])
    logged = days.groupby(["day", "player"], as_index=False)[["seconds"]].sum()
    online = pd.concat([online, logged]).groupby(["day", "player"], as_index=False).max()

    # A log cannot tell a quiet hour from an outage, so only a day without rows interrupts it.
    seen = days.groupby("day").agg(start=("start", "min"), end=("end", "max"))
    midnight = seen.index.to_numpy()
    start = np.where(np.isin(midnight - DAY, midnight), midnight, seen["start"])
    end = np.where(np.isin(midnight + DAY, midnight), midnight + DAY, seen["end"])
    observed = pd.concat([observed, table(OBSERVED, {"start": start, "end": end})])
    return online, joined(observed.assign(day=observed["start"] // DAY), ["day"])[list(OBSERVED)]


def _stays(spells: pd.DataFrame, zones: pd.DataFrame) -> pd.DataFrame:
    """The spells in instanced zones, with the zones as numbers."""
    stays = spells.assign(zone=_zone_numbers(spells["zone"], zones))
    return joined(stays[stays["zone"] != OPEN_WORLD], ["player", "zone"])


def _visited_in_spells(stays: pd.DataFrame) -> list[_Visited]:
    """Groups are found as if there had been a sweep every minute."""
    if stays.empty:
        return []
    stays = by_day(stays, LONG_STAY)
    start, end = stays["start"].to_numpy(), stays["end"].to_numpy()
    minutes = np.arange(start.min() // MINUTE * MINUTE, end.max(), MINUTE)
    sweeps = Sweeps(minutes, minutes + MINUTE, np.full(len(minutes), MINUTE))
    first, last = ((second - minutes[0]) // MINUTE for second in (start, end - 1))
    player, players = pd.factorize(stays["player"], sort=True)
    visits = Visits(player, stays["zone"].to_numpy(), first, last, start % DAY != 0, end % DAY != 0)
    return [_Visited(players, visits, sweeps, start, end)]


def _visited_in_sweeps(trace: _Trace) -> list[_Visited]:
    visits = find_visits(trace.sightings, trace.sweeps)
    start, end = trace.sweeps.start[visits.first], trace.sweeps.end[visits.last]
    return [_Visited(trace.players, visits, trace.sweeps, start, end)] if len(start) else []


def _played(visited: _Visited, zones: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
    players, visits, sweeps, start, end = visited
    sizes = zones["size"].fillna(limits.GROUP_SIZE).clip(1, limits.GROUP_SIZE)
    digest = _digest(
        _hash(players.to_frame())[visits.player],
        _hash(zones[["zone", "activity"]])[visits.zone],
        start,
        end,
    )
    history = history.assign(player=players.get_indexer(pd.Index(history["player"])))
    group, certainty = find_groups(visits, sweeps, sizes.to_numpy(np.int64)[visits.zone], history)

    groups, run = np.unique(group, return_inverse=True)
    session_digest = np.zeros(len(groups), np.uint64)
    np.add.at(session_digest, run, digest)
    ids = pd.array([f"{number:016x}" for number in session_digest.tolist()], dtype=TEXT)
    order = np.lexsort((start, run))
    return table(
        PLAYED,
        {
            "run": run[order],
            "session": ids[run[order]],
            "activity": zones["activity"].array[visits.zone[order]],
            "zone": zones["zone"].array[visits.zone[order]],
            "player": players[visits.player[order]],
            "start": start[order],
            "end": end[order],
            "certainty": certainty[order],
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


def _online(trace: _Trace, rows: pd.DataFrame) -> pd.DataFrame:
    """A sweep may reach across midnight, but it makes nobody active on a day without their row."""
    player, start, end = find_time_online(trace.sightings, trace.sweeps)
    players, (code, ids) = len(trace.players), pd.factorize(rows["player"])
    seen = rows["time"].to_numpy() // DAY * players + trace.players.get_indexer(ids)[code]
    key = start // DAY * players + player
    next_door = key + np.where(start % DAY == 0, -players, players)
    keys, row = np.unique(np.where(np.isin(key, seen), key, next_door), return_inverse=True)
    day, player = np.divmod(keys, len(trace.players))
    seconds = np.minimum(np.bincount(row, end - start), DAY)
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
