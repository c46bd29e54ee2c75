"""Groups of players who change guild together, and what that made of their guild."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.headlines import guild_name
from ...model.tables import Shape, table
from ...model.time import DAY, WEEK, Period
from ...model.words import counted, listed, moment, span
from ..chance.significance import by_chance, discoveries, p_at_least, p_at_most
from .active import ActiveDays
from .rosters import Rosters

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
    "destinations": "object",
}

_LEAST_PLAYERS = 3
_LEAST_COLLAPSE = 5
_REACH = 3 * DAY
"""How long before or after its main day a player still belongs to a move."""
_REMNANT = 1 / 3
"""A guild that keeps no more than this share of its members is gone."""
_PRIOR_TRANSFERS = 10
"""Added to the cases from which a rate is taken, so that a quiet world has a low one."""
_PRECEDENCE = {"merged": 0, "renamed": 0, "collapsed": 1}
"""The ways in which a guild ends. Where two describe the same days, the lower is told."""


@dataclass(frozen=True)
class _Event:
    event: str
    at: int
    movers: pd.DataFrame
    """Their departures, in order of `at`."""
    period: Period
    before: set[str]
    stayed: set[str]
    p_value: float
    evidence: str
    other: str | None = None
    expected: float | None = None

    @property
    def guild(self) -> str:
        return str(self.movers["guild"].iloc[0])


def find_moves(memberships: pd.DataFrame, end: int, active: ActiveDays | None) -> pd.DataFrame:
    """The `MOVES` before `end`, in order of time. Give `active` where there are no rosters."""
    rosters = Rosters(memberships, end, active)
    transfers = rosters.departures.dropna(subset="other")
    routes = transfers.groupby(["guild", "other"])["at"].transform("size")
    moves = [
        _move(rosters, day, movers)
        for _, same_way in transfers[routes >= _LEAST_PLAYERS].groupby(["guild", "other"])
        for day, movers in _by_main_day(same_way)
    ]
    by_guild = dict(iter(rosters.departures.groupby("guild")))
    collapses = [x for leavers in by_guild.values() if (x := _collapse(rosters, leavers))]
    # Any transfer could have begun a move, and any departure a collapse.
    events = _significant(moves, len(transfers)) + _significant(collapses, len(rosters.departures))
    rows = list(_one_row_each(events, by_guild))
    found = table(MOVES, {name: [row[name] for row in rows] for name in MOVES})
    order = ["at", "players", "guild", "other"]
    return found.sort_values(order, ascending=[True, False, True, True], ignore_index=True)


def _significant(events: list[_Event], tests: int) -> list[_Event]:
    return list(compress(events, discoveries([x.p_value for x in events], tests)))


def _one_row_each(
    events: list[_Event], departures: dict[Any, pd.DataFrame]
) -> Iterator[dict[str, Any]]:
    """The end of a guild takes in the other moves out of it in those days."""
    ends: dict[str, list[_Event]] = {}
    collapses = {each.guild: each for each in events if each.event == "collapsed"}
    for each in sorted(events, key=lambda x: (_PRECEDENCE.get(x.event, 2), -len(x.movers))):
        if any(_during(each, end) for end in ends.get(each.guild, [])):
            continue
        whole = collapses.get(each.guild, each)
        if _during(each, whole) and 2 * len(each.before) <= len(whole.before):
            continue  # These were only the last of a guild that was scattering.
        went = each.movers
        if each.event in _PRECEDENCE:
            ends.setdefault(each.guild, []).append(each)
            left = departures[each.guild]
            went = pd.concat(
                [went, left[left["end"].between(each.period.start, each.period.end - 1)]]
            )
        yield _row(each, went.drop_duplicates("player")["other"].value_counts())


def _during(event: _Event, end: _Event) -> bool:
    return event.period.clip(end.period).seconds > 0 and (
        event.event in _PRECEDENCE or event.at >= end.period.start
    )


def _row(event: _Event, hosts: "pd.Series[int]") -> dict[str, Any]:
    """`hosts` counts those who went to each guild."""
    hosts = hosts.sort_index().sort_values(ascending=False, kind="stable")
    others, where = hosts[hosts.index != event.other], ""
    if len(others):
        most = listed(f"{count:,} to {guild_name(str(x))}" for x, count in others.head(3).items())
        rest = others.iloc[3:]
        where = f" Within a week, {'others ' if event.other else 'they '}went: {most}"
        where += (
            f", and {rest.sum():,} to {counted(len(rest), 'more guild')}." if len(rest) else "."
        )
    elif not event.other:
        where = " None joined another guild within a week."
    movers, stayed = event.movers, len(event.stayed)
    # Where most went at one time, as between two rosters, nobody is known to have gone first.
    first = movers["player"][movers["at"] == movers["at"].iloc[0]].tolist()
    remaining = {0: "none was", 1: "1 was"}.get(stayed, f"{stayed:,} were")
    return {
        "at": event.at,
        "event": event.event,
        "guild": event.guild,
        "other": event.other,
        "players": len(movers),
        "guild_size": len(event.before),
        "stayed": stayed,
        "expected": event.expected,
        "first_movers": first if 2 * len(first) <= len(movers) else [],
        "members": movers["player"].tolist(),
        "evidence": f"{event.evidence}{where} On {moment(event.period.end - 1)}, {remaining} left.",
        "destinations": hosts.index.tolist(),
    }


def _by_main_day(same_way: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
    """The busiest days become main days, and each takes those within reach of it."""
    days, rest = same_way["at"].to_numpy() // DAY * DAY, np.ones(len(same_way), np.bool_)
    while rest.sum() >= _LEAST_PLAYERS:
        distinct, counts = np.unique(days[rest], return_counts=True)
        near = rest & (np.abs(days - (day := int(distinct[counts.argmax()]))) <= _REACH)
        rest &= ~near
        if near.sum() < _LEAST_PLAYERS:
            continue
        movers = same_way[near].drop_duplicates("player")
        if len(movers) >= _LEAST_PLAYERS:
            yield day, movers


def _move(rosters: Rosters, day: int, movers: pd.DataFrame) -> _Event:
    guild, other = movers["guild"].iloc[0], movers["other"].iloc[0]
    days = Period(day - _REACH, min(day + DAY + _REACH, rosters.end))
    went, period = set(movers["player"].tolist()), Period(int(movers["end"].min()), days.end)
    first, last = int(movers["at"].iloc[0]), int(movers["at"].iloc[-1])
    before = rosters.counted(guild, period) | went
    stayed = before & rosters.members(guild, days.end)
    hosts = rosters.counted(other, Period(first, days.end)) - went
    after = rosters.members(other, last + 1, seen=True)

    # By chance, players change guild by the guilds' sizes. A minority may also just go where
    # other guilds' leavers do.
    transfers = rosters.transfers(days)
    own, there = transfers["guild"] == guild, transfers["other"] == other
    everyone = max(rosters.everyone(days.end), len(before) + len(hosts))
    background = (~(own & there)).sum() + 1
    expected = background * len(before) * max(len(hosts), len(went)) / everyone**2
    if 2 * len(went) <= len(before):
        usual = (there & ~own).sum() / ((~own).sum() + _PRIOR_TRANSFERS)
        expected = max(expected, own.sum() * usual)

    is_new = rosters.founded(other) >= max(period.start - _REACH, rosters.start + 1)
    is_theirs = is_new and 2 * len(went) > len(after)
    if 2 * len(went) > len(before) and len(stayed) <= _REMNANT * len(before):
        same = min(len(went) / len(before), len(went) / len(after)) >= 1 - _REMNANT
        event = "renamed" if is_theirs and same else "merged"
    else:
        event = "split" if is_theirs and stayed else "poached"

    on_the_day = movers["at"][movers["at"] // DAY * DAY == day]
    when = f"on {moment(day)}"
    if len(on_the_day) < len(movers):
        when = f"from {span(Period(first, last + 1))}, {len(on_the_day):,} of them {when}"
    host = "was new" if is_new else f"had {counted(len(hosts), rosters.noun)}"
    evidence = (
        f"{len(movers):,} of its {counted(len(before), rosters.noun)} went {when}, "
        f"where {by_chance(expected)}. The other guild {host}."
    )
    at, p_value = int(on_the_day.iloc[len(on_the_day) // 2]), p_at_least(len(movers), expected)
    return _Event(
        event, at, movers, period, before, stayed, float(p_value), evidence, other, expected
    )


def _collapse(rosters: Rosters, leavers: pd.DataFrame) -> _Event | None:
    """The week in which most members left, of those that left only a remnant."""
    if len(leavers) < _LEAST_COLLAPSE:
        return None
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
        gone = leavers[inside].drop_duplicates("player").assign(at=lambda rows: rows["end"])
        stayed, last = before & after, int(gone["end"].iloc[-1])
        usual = (rosters.departures_in(week) - inside.sum() + 1) / (
            max(rosters.everyone(week.start) - len(before), 0) + _PRIOR_TRANSFERS
        )
        p_value = p_at_most(len(stayed), len(before), 1 - min(usual, 1))
        evidence = (
            f"{len(gone):,} of its {counted(len(before), rosters.noun)} left "
            f"{'on' if start // DAY == last // DAY else 'from'} {span(Period(start, last + 1))}."
        )
        at = int(gone["end"].iloc[len(gone) // 2])
        return _Event("collapsed", at, gone, week, before, stayed, float(p_value), evidence)
    return None
