"""Change logs to spells: the stretches from a login to its logout, or from a join to its leave.

Events may come in any order and from any load. A start is ended by the next event with the same
key, if that is no start itself and comes within `SPELL_DAYS`. Ties between two players have no such
limit.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..model.limits import SPELL_DAYS
from ..model.tables import LINKS, table
from ..model.time import DAY, FOREVER
from .arrays import changes, distinct, ranks
from .groups.sweeps import USUAL_INTERVAL
from .groups.visits import cut_at_midnights

# The values of `event` in kept rows.
START, END = "start", "end"
MOVE = "move"
"""The player is still online, and now in this row's zone."""
SPELL = "spell"
"""The row is a whole spell online, from `since` up to and including `time`."""
FOLLOW, UNFOLLOW = "follow", "unfollow"
"""The start and end of a tie that runs one way."""

LONGEST = SPELL_DAYS * DAY

EVENT_REACH = SPELL_DAYS + 2
"""A day's spells depend only on the events within this many days."""


def pair_events(events: pd.DataFrame, key: Sequence[str]) -> pd.DataFrame:
    """The distinct events in order, with the time of the `previous` and `next` of their key.

    `lone` marks the starts without an end, and the ends without a start. Within one second an end
    comes first, as when a player reconnects. If the two then have no other partner, they are a
    spell of no length, and are left out.
    """
    log = events.assign(step=events["event"].map({END: 0, START: 1, MOVE: 2}))
    order = [*key, "time", "step"]
    log = distinct(log, [*order, *log.columns.difference(order)])
    log = log[changes(ranks(log, order))].drop(columns="step")
    who, time = ranks(log, key), log["time"].to_numpy()
    starts, ends = ((log["event"] == event).to_numpy(bool) for event in (START, END))

    first = changes(who)
    following = np.where(np.roll(first, -1), FOREVER, np.roll(time, -1))
    ended = ~ends & ~np.roll(starts, -1) & (following - time <= LONGEST)
    lone = np.where(ends, ~np.roll(ended, 1), ~ended)
    second = np.cumsum(changes(who, time)) - 1
    both = (np.bincount(second, ends) * np.bincount(second, ~ends) > 0)[second]
    log = log.assign(
        previous=np.where(first, -FOREVER, np.roll(time, 1)), next=following, lone=lone
    )
    return log.iloc[np.flatnonzero(~(lone & both))].reset_index(drop=True)


def online_spells(rows: pd.DataFrame) -> pd.DataFrame:
    """The `player`, `zone`, `start` and `end` of the spells in `PRESENCE` rows with an `event`.

    A login without a logout counts as long as one sighting does, and a lone logout not at all.
    """
    given = rows[rows["event"] == SPELL]
    given = given.assign(start=given["since"].astype("int64"), end=given["time"] + 1)
    events = rows.loc[rows["event"] != SPELL, ["player", "time", "event", "zone"]]
    log = pair_events(events, ["player"]).query("event != @END and time < next")
    guessed = np.minimum(log["time"] + USUAL_INTERVAL, log["next"])
    log = log.assign(start=log["time"], end=log["next"].mask(log["lone"], guessed))
    return pd.concat([each[["player", "zone", "start", "end"]] for each in (given, log)])


def derive_links(events: pd.DataFrame) -> pd.DataFrame:
    """`LINKS` from all of an activity's `INTERACTIONS` rows that have an `event`.

    Either player ends a friendship, whoever began it. That also ends any following between them.
    """
    source, target, event = events["source"], events["target"], events["event"]
    events = events.assign(starts=event.isin([START, FOLLOW]))
    swap = source > target
    mutual = events.assign(one=source.mask(swap, target), other=target.mask(swap, source))
    forward = events.assign(one=source, other=target)
    backward = events.assign(one=target, other=source)
    friendships = _links(mutual[event.isin([START, END])])
    follows = _links(pd.concat([forward[event != START], backward[event == END]]))
    links = distinct(pd.concat([friendships, follows]))
    return links.drop_duplicates(["source", "target", "start"], keep="last", ignore_index=True)


def _links(log: pd.DataFrame) -> pd.DataFrame:
    """The links of each pair. A start and an end in the same second change nothing."""
    moment = ["one", "other", "time"]
    log = distinct(log, [*moment, "starts", "source"]).drop_duplicates([*moment, "starts"])
    log = log[~log.duplicated(moment, keep=False)]
    log = log[changes(ranks(log, ["one", "other"]), log["starts"].to_numpy())]
    last = np.roll(changes(ranks(log, ["one", "other"])), -1)
    log = log.assign(start=log["time"], end=np.where(last, FOREVER, np.roll(log["time"], -1)))
    return table(LINKS, dict(log[log["starts"]]))


def stretches(rows: pd.DataFrame, key: Sequence[str], pause: int) -> "pd.Series[int]":
    """Number the stretches of rows that share a key and have no `pause` between them.

    The rows are in order of key and `start`.
    """
    new_key = changes(ranks(rows, key))
    busy_until = np.roll(rows["end"].groupby(np.cumsum(new_key)).cummax().to_numpy(), 1)
    starts_anew = new_key | (rows["start"].to_numpy() >= busy_until + pause)
    return pd.Series(np.cumsum(starts_anew), rows.index, dtype=int)


def joined(rows: pd.DataFrame, key: Sequence[str], pause: int = 1) -> pd.DataFrame:
    """The rows in order, with those of one key that are less than `pause` apart as one."""
    rows = distinct(rows, [*key, "start", "end"])
    stretch = stretches(rows, key, pause)
    rows = rows.assign(end=rows["end"].groupby(stretch).transform("max"))
    return rows[~stretch.duplicated()].reset_index(drop=True)


def by_day(rows: pd.DataFrame, longer_than: int = 0) -> pd.DataFrame:
    """The rows, with the longer ones cut at each UTC midnight."""
    is_long = rows["end"] - rows["start"] > longer_than
    long = rows[is_long]
    row, start, end = cut_at_midnights(long["start"].to_numpy(), long["end"].to_numpy())
    pieces = long.take(row).assign(start=start, end=end)
    return pd.concat([rows[~is_long], pieces], ignore_index=True)
