"""A world as it was known before a moment.

Stored sessions, time online and levels are shaped by rows that came later, so all of them are
derived again from the kept rows before the moment.
"""

from dataclasses import replace

import pandas as pd

from ...analytics.forecast.history import SIGHTINGS, History, reach
from ...cypher import kept
from ...cypher.memberships import read_memberships
from ...cypher.worlds import Activity
from ...loaders.groups.derive import derive
from ...loaders.memberships import FLICKER_REACH, MembershipReplay
from ...loaders.session_log import combine_sessions, derive_logged
from ...loaders.spells import by_day, derive_links, joined, online_spells
from ...model import tables
from ...model.ties import UNIT
from ...model.time import DAY, UNDATED, Period
from .dataset import Dataset
from .world import World

_PRESENCE = {
    name: kind for name, kind in tables.PRESENCE.items() if name not in ("race", "class", "guild")
}


def read_history(data: Dataset, moment: int, horizon: int) -> History:
    world, period = data.world, Period(max(moment - reach(horizon), UNDATED + DAY), moment)
    interactions = {
        name: _interactions(data, activity, period)
        for name, activity in world.activities.items()
        if activity.has_interactions
    }
    links = {
        name: derive_links(
            world.kept.events(kept.interactions(name), Period()).query(f"time < {moment}")
        )
        for name, activity in world.activities.items()
        if activity.has_links
    }
    logged = derive_logged(_rows(world, kept.SESSIONS, tables.SESSION_LOG, period))
    history = History(
        moment,
        _memberships_known_at(world, moment, since=period.start),
        interactions={
            name: rows for name, rows in interactions.items() if len(rows) or name in links
        },
        links=links,
        played=logged.assign(end=logged["end"].clip(upper=moment)),
        hostile=frozenset(name for name, activity in world.activities.items() if activity.hostile),
    )

    presence, zones = _rows(world, kept.PRESENCE, _PRESENCE, period), world.kept.zones()
    if zones is None or presence.empty:
        return history
    found = derive(presence, zones)
    # The last sweep stands for the minutes after it too, which may lie past the moment.
    played = found.played.assign(end=found.played["end"].clip(upper=moment))
    days = presence["time"] // DAY * DAY
    seconds = days.map(pd.Series(found.intervals).reindex(days.unique()).fillna(0)).astype("int64")
    sightings = presence.assign(seconds=seconds.where(presence["event"].isna(), 0))
    if presence["event"].notna().any():
        spells = by_day(joined(online_spells(presence.dropna(subset="event")), ["player"]))
        seconds = spells["end"].clip(upper=moment) - spells["start"]
        spells = spells.assign(time=spells["start"], seconds=seconds)
        spells = spells[spells["time"].between(period.start, moment - 1)]
        sightings = tables.stack(SIGHTINGS, [sightings, tables.table(SIGHTINGS, dict(spells))])
    return replace(
        history,
        played=combine_sessions(played, history.played),
        sightings=sightings[list(SIGHTINGS)],
        observed=found.observed,
    )


def _interactions(data: Dataset, activity: Activity, period: Period) -> pd.DataFrame:
    met = data.encounters(activity, period.start)[0].during(period)
    ends = {"source": met.ties.source, "target": met.ties.target}
    ids = {end: pd.Categorical.from_codes(ends[end], data.world.players) for end in ends}
    return pd.DataFrame({"time": met.times, **ids, "count": met.ties.weight / UNIT}, copy=False)


def _memberships_known_at(world: World, moment: int, since: int) -> pd.DataFrame:
    """As earlier rows alone give them. Later ones may undo a recent departure."""
    start = max(moment - FLICKER_REACH, UNDATED) // DAY * DAY
    stored = read_memberships(world.database, world.name, min(since, start))[
        list(tables.MEMBERSHIPS)
    ]
    replay = MembershipReplay(stored, start)
    for chunk in world.kept.guild_evidence(Period(start, moment)):
        replay.add(*(rows[rows["time"] < moment] for rows in chunk))
    known = pd.concat([stored[stored["end"] < start], replay.intervals()])
    return known[known["end"] >= since].sort_values(["player", "start"], ignore_index=True)


def _rows(world: World, stream: kept.Stream, shape: tables.Shape, period: Period) -> pd.DataFrame:
    return tables.stack(shape, (rows[list(shape)] for rows in world.kept.within(stream, period)))
