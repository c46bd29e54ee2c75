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

import numpy as np
import pandas as pd

from ...model import limits
from ...model.errors import LimitError
from ...model.frames import TEXT
from ...model.tables import OBSERVED, ONLINE, PLAYED, ending_in, table
from ...model.time import DAY, UNDATED, Period, iso
from ..arrays import Ints, hashed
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
    spells_as_visits,
)
from .zones import WORLD, find_zones

REACH = 2
LOOK_BACK = REACH + HISTORY


@dataclass(frozen=True, slots=True)
class Derived:
    played: pd.DataFrame
    by_times: pd.DataFrame
    """`played` without the evidence of earlier weeks. It is that evidence for later ones."""
    online: pd.DataFrame
    observed: pd.DataFrame
    intervals: dict[int, int]
    """Seconds between sweeps, for each day on which one starts."""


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
    sighted, spells = _sightings_and_spells(rows)
    visited: list[Visits] = []
    online, observed, intervals = table(ONLINE), table(OBSERVED), {}
    if len(sighted):
        sightings = find_sightings(sighted, _zone_numbers(sighted["zone"], zones))
        if len((visits := find_visits(sightings)).player):
            visited.append(visits)
        online, observed = _online(sightings, sighted), _observed(sightings.sweeps)
        intervals = _intervals(sightings.sweeps)
    if len(spells):
        if len(stays := _stays(spells, zones)):
            visited.append(spells_as_visits(by_day(stays, LONG_STAY)))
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
    sighted, spells = _sightings_and_spells(rows)
    crowds = []
    if len(sighted):
        sightings = find_sightings(sighted, _zone_numbers(sighted["zone"], zones))
        seen = {"zone": sightings.zone, "time": sightings.sweeps.start[sightings.sweep]}
        crowds.append(pd.DataFrame(seen).value_counts())
    if len(spells):
        stays = _stays(spells, zones)
        edges = stays.assign(time=stays["start"], step=1), stays.assign(time=stays["end"], step=-1)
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


def _sightings_and_spells(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    logged = rows["event"].notna()
    return (rows[~logged], online_spells(rows[logged])) if logged.any() else (rows, rows[:0])


def _zone_numbers(names: "pd.Series[str]", zones: pd.DataFrame) -> Ints:
    name, distinct = pd.factorize(names.fillna(""))
    zone = find_zones(distinct, zones)
    zone[np.isin(zone, np.flatnonzero(zones["activity"] == WORLD))] = OPEN_WORLD
    return zone[name]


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


def _played(visits: Visits, zones: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
    sizes = zones["size"].fillna(limits.GROUP_SIZE).clip(1, limits.GROUP_SIZE)
    history = history.assign(player=visits.players.get_indexer(pd.Index(history["player"])))
    group, certainty = find_groups(visits, sizes.to_numpy(np.int64)[visits.zone], history)
    groups, run = np.unique(group, return_inverse=True)

    # A hash of each visit, mixed well enough that a sum of them names a session.
    digest, session_digest = np.zeros(len(run), np.uint64), np.zeros(len(groups), np.uint64)
    who, where = hashed(visits.players.to_frame()), hashed(zones[["zone", "activity"]])
    for column in (who[visits.player], where[visits.zone], visits.start, visits.end):
        digest = pd.util.hash_array(digest ^ column.astype(np.uint64))
    np.add.at(session_digest, run, digest)
    ids = pd.array([f"{number:016x}" for number in session_digest.tolist()], dtype=TEXT)

    order = np.lexsort((visits.start, run))
    columns = {
        "run": run[order],
        "session": ids[run[order]],
        "activity": zones["activity"].array[visits.zone[order]],
        "zone": zones["zone"].array[visits.zone[order]],
        "player": visits.players[visits.player[order]],
        "start": visits.start[order],
        "end": visits.end[order],
        "certainty": certainty[order],
    }
    return table(PLAYED, columns)


def _online(sightings: Sightings, rows: pd.DataFrame) -> pd.DataFrame:
    """A sweep may reach across midnight, but it makes nobody active on a day without their row."""
    player, start, end = find_time_online(sightings)
    players, (code, ids) = sightings.players, pd.factorize(rows["player"])
    seen = rows["time"].to_numpy() // DAY * len(players) + players.get_indexer(ids)[code]
    key = start // DAY * len(players) + player
    adjacent = key + np.where(start % DAY == 0, -1, 1) * len(players)
    keys, row = np.unique(np.where(np.isin(key, seen), key, adjacent), return_inverse=True)
    day, player = np.divmod(keys, len(players))
    seconds = np.minimum(np.bincount(row, end - start), DAY)
    return table(ONLINE, {"day": day * DAY, "player": players[player], "seconds": seconds})


def _observed(sweeps: Sweeps) -> pd.DataFrame:
    _, start, end = cut_at_midnights(
        sweeps.start[sweeps.follows_outage], sweeps.end[sweeps.precedes_outage]
    )
    return table(OBSERVED, {"start": start, "end": end})


def _intervals(sweeps: Sweeps) -> dict[int, int]:
    days, firsts = np.unique(sweeps.start // DAY * DAY, return_index=True)
    by_day = np.split(sweeps.interval, firsts[1:])
    return dict(zip(days.tolist(), (median_high(day.tolist()) for day in by_day), strict=True))
