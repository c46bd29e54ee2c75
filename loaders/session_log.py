"""Sessions from a game's own log of its groups.

As with presence, the sessions whose last second falls in a day depend only on the rows kept within
`groups.derive.REACH` days of it, and on the events within `spells.EVENT_REACH` days more.
"""

from typing import Literal

import numpy as np
import pandas as pd

from ..model import limits
from ..model.errors import LimitError
from ..model.tables import PLAYED, stack, table
from ..model.time import DAY, FOREVER, HOUR, MINUTE, iso
from .arrays import distinct
from .spells import END, LONGEST, START, by_day, joined, pair_events, stretches

IDLE = 3 * HOUR
"""An id that nobody has used for this long names a new session when it is used again."""

INSTANT = MINUTE
"""How long a session lasts that has a single time, so that each one ties its players by 1."""

_LONGEST_PART = limits.SESSION_HOURS * HOUR
_GROUP = ["activity_key", "session"]
_PLAYER = ["activity_key", "player"]


def derive_logged(rows: pd.DataFrame) -> pd.DataFrame:
    """`PLAYED` from `SESSION_LOG` rows, whatever their order.

    Rows with one id and activity are one match until it has stood empty for `IDLE`. One that has
    lasted a whole day starts anew at each midnight. Each side of it is a session, in which a
    player's overlapping rows become one.
    """
    logged = rows["event"].notna()
    rows = rows.assign(activity_key=_caseless(rows["activity"]))
    if logged.any():
        rows = pd.concat([rows[~logged], by_day(_stays(rows[logged]), _LONGEST_PART)])
    if rows.empty:
        return table(PLAYED)
    rows = distinct(rows, [*_GROUP, "start", "end", "zone", "activity", "side", "player"])
    use = stretches(rows, _GROUP, IDLE)
    first_whole_day = (rows["start"].groupby(use).transform("min") + DAY - 1) // DAY
    day = np.maximum((rows["end"] - 1) // DAY, first_whole_day)
    run = rows.groupby([use, day]).ngroup()
    rows = rows.assign(**dict(rows[["zone", "activity"]].groupby(run).transform("first")))
    if rows["side"].notna().any():
        side = rows["side"].fillna(rows["side"].groupby([run, rows["player"]]).transform("first"))
        run = rows.groupby([run, _caseless(side)], dropna=False).ngroup()
        rows = rows.assign(side=side.groupby(run).transform("first"))
    return table(PLAYED, dict(joined(rows.assign(run=run), ["run", "player"])))


def combine_sessions(*tables: pd.DataFrame) -> pd.DataFrame:
    """`PLAYED` tables as one, renumbered so that no runs clash."""
    renumbered = (x.assign(run=x["run"] * len(tables) + place) for place, x in enumerate(tables))
    played = stack(PLAYED, renumbered)
    return played.assign(run=played["run"].rank(method="dense").astype("int64") - 1)


def check_group_sizes(rows: pd.DataFrame) -> None:
    """Refuse `SESSION_LOG` rows that put more than `limits.GROUP_SIZE` players in one session."""
    played = derive_logged(rows)
    sizes = played.groupby("run")["player"].nunique()
    if sizes.max() > limits.GROUP_SIZE:
        largest = played[played["run"] == sizes.idxmax()]
        raise LimitError(
            f"Session {largest['session'].iloc[0]!r} of {iso(largest['start'].min())} has "
            f"{sizes.max():,} players, and the limit is {limits.GROUP_SIZE:,}. If that column "
            "names places and not groups, use --map session=COLUMN or `load presence`."
        )


def pair_joins(events: pd.DataFrame) -> pd.DataFrame:
    """`pair_events` for joins and leaves. A leave that names no session is from the last joined."""
    log = events.assign(activity_key=_caseless(events["activity"]), time=events["start"])
    if (log["session"] == "").any():
        log = distinct(log, [*_PLAYER, "time", "event", "session", "zone", "side", "activity"])
        before = log.groupby(_PLAYER)[["session", "event", "time"]].shift()
        inside = (before["event"] == START) & (log["time"] - before["time"] <= LONGEST)
        named = log["session"] != ""
        log = log.assign(session=log["session"].where(named, before["session"]))[named | inside]
    return pair_events(log, [*_GROUP, "player"])


def _stays(events: pd.DataFrame) -> pd.DataFrame:
    """A row for each stay from a join to its leave.

    Without a leave, a player stays until the session's last event, but not past their next join or
    for over a day. Without a join, it is the same backwards.
    """
    log = pair_joins(events)
    leaves = log["event"] == END
    # A repeated leave says nothing new.
    stays = log[~leaves | (log["lone"] & (log["time"] - log["previous"] > LONGEST))]
    time, no_join = stays["time"], stays["event"] == END
    stays = stays.assign(
        start=time.mask(no_join, time - INSTANT),
        end=stays["next"].mask(stays["lone"], time + INSTANT).mask(no_join, time),
    ).sort_values([*_GROUP, "start"], ignore_index=True)

    whole = stays.groupby(stretches(stays, _GROUP, IDLE))
    time, no_join = stays["time"], stays["event"] == END
    next_join = _nearest(stays, log[~leaves], "forward").fillna(FOREVER).astype("int64")
    last_leave = _nearest(stays, log[leaves], "backward").fillna(0).astype("int64")
    end = np.minimum.reduce([whole["end"].transform("max"), next_join, time + _LONGEST_PART])
    start = np.maximum.reduce([whole["start"].transform("min"), last_leave, time - _LONGEST_PART])
    return stays.assign(
        start=np.where(no_join, start, stays["start"]),
        end=np.where(stays["lone"] & ~no_join, end, stays["end"]),
    )[events.columns]


def _nearest(
    stays: pd.DataFrame, events: pd.DataFrame, direction: Literal["forward", "backward"]
) -> "pd.Series[float]":
    """The time of the same player's next or last event among these."""
    asked = stays[[*_PLAYER, "time"]].sort_values("time")
    known = events[[*_PLAYER, "time"]].assign(found=events["time"]).sort_values("time")
    found = pd.merge_asof(
        asked, known, on="time", by=_PLAYER, direction=direction, allow_exact_matches=False
    )
    return found["found"].set_axis(asked.index).sort_index()


def _caseless(names: "pd.Series[str]") -> "pd.Series[str]":
    folded = {name: name.casefold() for name in names.dropna().unique()}
    return names if len(set(folded.values())) == len(folded) else names.map(folded)
