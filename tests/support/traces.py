"""Small presence traces written by hand, and plain views of what derives from them."""

import pandas as pd

from guildgraph.loaders.groups.derive import derive
from guildgraph.loaders.groups.zones import wow_zones
from guildgraph.model.tables import PRESENCE, table
from guildgraph.model.time import DAY, MINUTE, parse_moment

EVENING = parse_moment("2024-03-01T18:00", "")
ZONES = wow_zones()


def team(name, size):
    return [f"{name}{number}" for number in range(size)]


def stay(players, zone, first, end, *, interval=10 * MINUTE, origin=EVENING):
    """Rows that put these players in a zone from sweep `first` up to sweep `end`."""
    return [
        (origin + sweep * interval, player, zone)
        for sweep in range(first, end)
        for player in players
    ]


def watched(first, end, **clock):
    """Someone idling in town, so that these sweeps are known to have taken place."""
    return stay(["idler"], "Orgrimmar", first, end, **clock)


def presence(rows):
    return table(PRESENCE, dict(pd.DataFrame(rows, columns=["time", "player", "zone"])))


def derived(rows, zones=ZONES):
    return derive(presence(rows), zones)


def groups(rows, zones=ZONES):
    """The players of each session, sorted."""
    played = derived(rows, zones).played
    return sorted(sorted(set(players)) for _, players in played.groupby("run")["player"])


def most_at_once(played):
    """The most players present at one time, by session."""
    steps = pd.concat(
        [played.assign(at=played["start"], step=1), played.assign(at=played["end"], step=-1)]
    ).sort_values(["run", "at", "step"])
    return steps.assign(present=steps["step"].cumsum()).groupby("run")["present"].max()


def in_seconds(frame):
    """A frame with its datetimes as the whole seconds that loaders work in."""
    times = frame.select_dtypes("datetimetz")
    return frame.assign(**{name: times[name].dt.as_unit("s").astype("int64") for name in times})


def sessions_of(played, day):
    ends = played.groupby("run")["end"].transform("max")
    sessions = played[(ends - 1) // DAY == day].fillna({"certainty": 1}).groupby("run")
    return sorted(sorted(rows.drop(columns="run").to_numpy().tolist()) for _, rows in sessions)


def results_of(found, day):
    return (
        sessions_of(found.played, day),
        found.online[found.online["day"] == day * DAY].to_numpy().tolist(),
        found.observed[found.observed["start"] // DAY == day].to_numpy().tolist(),
        found.intervals.get(day * DAY),
    )
