"""Shapes of the tables that pass between folders, as pandas column types.

Times are whole UTC seconds. Ids are text. A guild is `NO_GUILD` where the player is known to have
none, and missing where the source does not say.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from .frames import TEXT
from .time import FOREVER, UNDATED, Period, iso

Shape = Mapping[str, Any]

NO_GUILD = ""

# What loaders make of files. These rows are kept, and the graph derives from them.

PRESENCE: Shape = {
    "time": "int64",
    "player": TEXT,
    "zone": TEXT,
    "guild": TEXT,
    "level": "Int64",
    "race": TEXT,
    "class": TEXT,
    "event": TEXT,
    "since": "Int64",
}
"""`event` is missing in a sighting. `loaders.spells` lists its values, here and below."""

SESSION_LOG: Shape = {
    "session": TEXT,
    "player": TEXT,
    "activity": TEXT,
    "zone": TEXT,
    "start": "int64",
    "end": "int64",
    "side": TEXT,
    "event": TEXT,
}
"""A row with an `event` is the one second of a join or a leave."""

INTERACTIONS: Shape = {"time": "int64", "source": TEXT, "target": TEXT, "count": "float64"}

INTERACTION_LOG: Shape = {**INTERACTIONS, "event": TEXT}
"""A row with an `event` starts or ends a link, and is no interaction itself."""

ROSTER: Shape = {"time": "int64", "player": TEXT, "guild": TEXT, "layout": TEXT}
"""`layout` is `members` (a snapshot), `groups` (a snapshot of guilds without ids, each named here
by its least member id), `changes` (a move to this guild, or to none) or `departure` (from it)."""

ZONES: Shape = {"zone": TEXT, "activity": TEXT, "size": "Int64"}
"""`activity` is `world` for open zones. `size` is the largest group, if there is a limit."""

# What derives from those rows.

PLAYED: Shape = {
    "run": "int64",
    "session": TEXT,
    "activity": TEXT,
    "zone": TEXT,
    "player": TEXT,
    "start": "int64",
    "end": "int64",
    "side": TEXT,
    "certainty": "float64",
}
"""One player's part in one session. `run` numbers the sessions within the table, since games may
reuse a session id, and each side of a match is a session of its own. A session lasts from its least
`start` to its greatest `end`. `certainty` is the chance that two of its players were in one group,
and missing if that is sure."""

LINKS: Shape = {"source": TEXT, "target": TEXT, "start": "int64", "end": "int64"}
"""Ties that hold until they are removed, such as friendships. `end` is `FOREVER` until then."""

ONLINE: Shape = {"day": "int64", "player": TEXT, "seconds": "int64"}
"""`day` is the second at which a UTC day starts."""

SPELLS: Shape = {"player": TEXT, "start": "int64", "end": "int64"}
"""Unbroken stretches online."""

OBSERVED: Shape = {"start": "int64", "end": "int64"}
"""Stretches in which the game was being watched. Between them, absence is no evidence."""

MEMBERSHIPS: Shape = {"player": TEXT, "guild": TEXT, "start": "int64", "end": "int64"}
"""`end` is `FOREVER` while a membership lasts."""

# What a detection stores.

WINDOWS: Shape = {
    "start": "int64",
    "end": "int64",
    "players": "int64",
    "communities": "int64",
    "modularity": "float64",
    "largest_share": "float64",
    "converged": "bool",
}

STAYS: Shape = {"player": TEXT, "community": "int64", "start": "int64", "end": "int64"}
"""A stay starts at the end of the first window that put the player in the community. It ends at
the end of the first window that did not, and at `FOREVER` if there is none yet."""


def table(shape: Shape, columns: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """A frame of this shape, from its columns or else empty."""
    return with_types(shape, pd.DataFrame(columns, columns=list(shape)))


def with_types(shape: Shape, frame: pd.DataFrame) -> pd.DataFrame:
    wrong = {name: kind for name, kind in shape.items() if frame[name].dtype != kind}
    return frame.astype(wrong) if wrong else frame


def stack(shape: Shape, frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The frames one below another, in this shape even if there are none."""
    return pd.concat([table(shape), *frames], ignore_index=True)


def ending_in(played: pd.DataFrame, period: Period) -> pd.DataFrame:
    """The `PLAYED` rows of the sessions whose last second is in the period."""
    ends = played.groupby("run")["end"].transform("max")
    return played[(period.start < ends) & (ends <= period.end)]


def with_datetimes(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The frame as users get it: these columns as UTC times, missing where they are `FOREVER`."""
    seconds = frame[list(columns)].astype("float64").replace(FOREVER, float("nan"))
    # pandas 2 would choose nanoseconds, which end in 2262.
    times = seconds.astype("datetime64[s]").astype("datetime64[us]")
    return frame.assign(**{name: times[name].dt.tz_localize("UTC") for name in columns})


def with_period(frame: pd.DataFrame, period: Period) -> pd.DataFrame:
    """The frame with the `start` and `end` of what it covers in its `attrs`, if that is dated."""
    if period.start > UNDATED:
        frame = frame.copy(deep=False)
        frame.attrs = {"start": iso(period.start), "end": iso(period.end)}
    return frame


def by_activity(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The frames one below another, after a column `activity` of their keys."""
    return pd.concat(frames, names=["activity"]).reset_index("activity").reset_index(drop=True)
