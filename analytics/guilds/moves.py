"""Groups of players who change guild together, and what that made of their guild."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.tables import Shape, table
from ...model.time import DAY, FOREVER, WEEK, Period
from ...model.words import counted, moment, span
from .active import ActiveDays
from .chance import beyond_chance, by_chance

MOVES: Shape = {
    "at": "int64",
    "event": TEXT,
    "guild": TEXT,
    "other": TEXT,
    "players": "int64",
    "guild_size": "int64",
    "stayed": "int64",
    "expected": "float64",
    "first_movers": "object",
    "members": "object",
    "evidence": TEXT,
}

_LEAST_PLAYERS = 3
_LEAST_COLLAPSE = 5
_LARGE_DAY = 10
"""A day on which so many go the same way is always a move of its own."""
_REACH = 3 * DAY
"""How long before or after its main day a player still belongs to a move."""
_REMNANT = 1 / 3
"""A guild that keeps no more than this share of its members is gone."""


def find_moves(memberships: pd.DataFrame, end: int, active: ActiveDays | None) -> pd.DataFrame:
    """The `MOVES` before `end`, in order of time.

    Give `active` where guilds are known from presence alone. A player who is away is then never
    seen to leave, so only members who were active in the week before count as staying.
    """
    rosters = _Rosters(memberships, end, active)
    transfers = rosters.departures.dropna(subset="other")
    transfers = transfers[
        transfers.groupby(["guild", "other"])["at"].transform("size") >= _LEAST_PLAYERS
    ]
    rows = [
        row
        for _, same_way in transfers.groupby(["guild", "other"])
        for day, movers in _by_main_day(same_way)
        if (row := _move(rosters, day, movers, same_way))
    ]
    absorbed = {(x["guild"], x["at"]) for x in rows if x["event"] in ("merged", "renamed")}
    for guild, leavers in rosters.departures.groupby("guild"):
        row = _collapse(rosters, leavers) if len(leavers) >= _LEAST_COLLAPSE else None
        if row and not any(x == guild and abs(at - row["at"]) <= WEEK for x, at in absorbed):
            rows.append(row)
    found = table(MOVES, {name: [row.get(name) for row in rows] for name in MOVES})
    order = ["at", "players", "guild", "other"]
    return found.sort_values(order, ascending=[True, False, True, True], ignore_index=True)


class _Rosters:
    def __init__(self, memberships: pd.DataFrame, end: int, active: ActiveDays | None) -> None:
        spells = memberships[memberships["start"] < end].sort_values(["player", "start"])
        spells = spells.assign(end=spells["end"].where(spells["end"] < end, FOREVER))
        self.end, self.active, self.start = end, active, spells["start"].min()
        self.noun = "member" if active is None else "active member"
        self._player, self._joined, self._left = (
            spells[column].to_numpy() for column in ("player", "start", "end")
        )
        self._rows = spells.groupby("guild").indices
        self._activity: dict[str, ActiveDays] = {}
        self._starts, self._ends = np.sort(spells["start"]), np.sort(spells["end"])

        following = spells.groupby("player")[["guild", "start"]].shift(-1)
        soon = following["start"] - spells["end"] <= WEEK
        departures = spells.assign(
            other=following["guild"].where(soon),
            at=following["start"].where(soon, spells["end"]).astype("int64"),
        )
        left = (departures["end"] < end) & (departures["other"] != departures["guild"])
        self.departures = departures[left].sort_values(["at", "player"])
        """Each `end` of a membership without a return, and any `other` guild joined `at` last."""
        self._transfers = self.departures.dropna(subset="other")["at"].to_numpy()

    def members(self, guild: str, before: int) -> set[str]:
        rows = self._rows[guild]
        return set(self._player[rows][(self._joined[rows] < before) & (self._left[rows] >= before)])

    def counted(self, guild: str, period: Period) -> set[str]:
        """The members at a period's start who could have been seen to leave in it."""
        members = self.members(guild, period.start)
        if self.active is None or not members:
            return members
        if guild not in self._activity:
            self._activity[guild] = self.active.of(sorted(set(self._player[self._rows[guild]])))
        own = self._activity[guild]
        seen = own.during(Period(period.start - WEEK, period.end))
        return members.intersection(own.players[seen].tolist())

    def founded(self, guild: str) -> int:
        return int(self._joined[self._rows[guild]].min())

    def everyone(self, before: int) -> int:
        return int(np.searchsorted(self._starts, before) - np.searchsorted(self._ends, before))

    def transfers(self, period: Period) -> int:
        return int(np.diff(np.searchsorted(self._transfers, [period.start, period.end]))[0])


def _by_main_day(same_way: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
    """The busiest days become main days, and each other player goes with the nearest."""
    days = same_way["at"].to_numpy() // DAY * DAY
    distinct, counts = np.unique(days, return_counts=True)
    main: list[int] = []
    for place in np.argsort(-counts, kind="stable"):
        day = int(distinct[place])
        if counts[place] >= _LARGE_DAY or all(abs(day - each) > _REACH for each in main):
            main.append(day)
    nearest = np.abs(days[:, None] - main).argmin(axis=1)
    for place, day in enumerate(main):
        if same_way["player"][nearest == place].nunique() >= _LEAST_PLAYERS:
            yield day, same_way[nearest == place].drop_duplicates("player")


def _move(
    rosters: _Rosters, day: int, movers: pd.DataFrame, same_way: pd.DataFrame
) -> dict[str, Any] | None:
    guild, other = movers["guild"].iloc[0], movers["other"].iloc[0]
    days = Period(day - _REACH, min(day + DAY + _REACH, rosters.end))
    around = same_way[same_way["at"].between(days.start, days.end - 1)]
    went, start = set(around["player"].tolist()), int(around["end"].min())
    before = rosters.counted(guild, Period(start, days.end)) | went
    stayed = before & rosters.members(guild, days.end)
    hosts = rosters.counted(other, Period(int(around["at"].min()), days.end)) - went
    after = rosters.members(other, int(around["at"].max()) + 1)

    everyone = max(rosters.everyone(days.end), len(before) + len(hosts))
    background = rosters.transfers(days) - len(around) + 1
    expected = background * len(before) * max(len(hosts), len(went)) / everyone**2
    on_the_day = movers[movers["at"] // DAY * DAY == day]
    tests = rosters.transfers(days)
    if len(on_the_day) < _LARGE_DAY and not beyond_chance(len(movers), expected, tests):
        return None

    # Every guild is first seen when the data starts, which makes none of them new.
    is_new = rosters.founded(other) >= max(start - _REACH, rosters.start + 1)
    is_theirs = is_new and 2 * len(went) > len(after)
    if 2 * len(went) > len(before) and len(stayed) <= _REMNANT * len(before):
        same = min(len(went) / len(before), len(went) / len(after)) >= 1 - _REMNANT
        event = "renamed" if is_theirs and same else "merged"
    else:
        event = "split" if is_theirs else "poached"

    first, last = int(movers["at"].iloc[0]), int(movers["at"].iloc[-1])
    when = f"on {moment(day)}"
    if len(on_the_day) < len(movers):
        when = f"from {span(Period(first, last + 1))}, {len(on_the_day):,} of them {when}"
    more = len(went) - len(movers)
    host = "was new" if is_new else f"had {counted(len(hosts), rosters.noun)}"
    return {
        "at": int(on_the_day["at"].iloc[len(on_the_day) // 2]),
        "event": event,
        "other": other,
        "expected": expected,
        **_who(movers, "at", before, stayed),
        "evidence": f"{len(movers):,} of its {counted(len(before), rosters.noun)} went {when}, "
        f"where {by_chance(expected)}. "
        + (f"{more:,} more went the same way on the days around. " if more else "")
        + f"The other guild {host}. {_remaining(len(stayed), days.end)}",
    }


def _collapse(rosters: _Rosters, leavers: pd.DataFrame) -> dict[str, Any] | None:
    """The week in which most members left, of those that left only a remnant."""
    guild, leavers = leavers["guild"].iloc[0], leavers.sort_values(["end", "player"])
    times, players = leavers["end"].to_numpy(), leavers["player"].to_numpy()
    starts = times[np.unique(times // DAY, return_index=True)[1]]
    counts = np.searchsorted(times, starts + WEEK) - np.searchsorted(times, starts)
    order = np.argsort(-counts, kind="stable")
    for start in starts[order][counts[order] >= _LEAST_COLLAPSE].tolist():
        week = Period(start, min(start + WEEK, rosters.end))
        inside = (times >= week.start) & (times < week.end)
        held, after = rosters.members(guild, week.start), rosters.members(guild, week.end)
        before = rosters.counted(guild, week).union(players[inside])
        if len((after & before) | (after - held)) > _REMNANT * len(before):
            continue
        gone = leavers[inside].drop_duplicates("player")
        last, hosts = int(gone["end"].iloc[-1]), gone["other"].value_counts()
        days = Period(start, last + 1)
        where = "None joined another guild within a week."
        if len(hosts):
            where = (
                f"Within a week {hosts.sum():,} joined {counted(len(hosts), 'other guild')}, "
                f"at most {hosts.max():,} the same one."
            )
        return {
            "at": int(gone["end"].iloc[len(gone) // 2]),
            "event": "collapsed",
            **_who(gone, "end", before, before & after),
            "evidence": f"{len(gone):,} of its {counted(len(before), rosters.noun)} left "
            f"{'on' if start // DAY == last // DAY else 'from'} {span(days)}. {where} "
            + _remaining(len(before & after), week.end),
        }
    return None


def _who(movers: pd.DataFrame, time: str, before: set[str], stayed: set[str]) -> dict[str, Any]:
    """Where most went at one time, as between two rosters, nobody is known to have gone first."""
    first = movers["player"][movers[time] == movers[time].iloc[0]].tolist()
    return {
        "guild": movers["guild"].iloc[0],
        "players": len(movers),
        "guild_size": len(before),
        "stayed": len(stayed),
        "first_movers": first if 2 * len(first) <= len(movers) else [],
        "members": movers["player"].tolist(),
    }


def _remaining(stayed: int, end: int) -> str:
    who = {0: "none was", 1: "1 was"}.get(stayed, f"{stayed:,} were")
    return f"On {moment(end - 1)}, {who} left."
