"""What changed in the last week, against the week before."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ...model.headlines import ACTIVE, FIRST_SEEN, headline
from ...model.time import WEEK, Period
from ...model.words import counted, moment, percent, span
from ..chance.significance import discoveries, p_at_most
from .active import ActiveDays
from .relations import Relations

_LEAST_MEMBERS = 5
_NOTABLE = 0.25
"""The least share by which the returns to a quiet guild fall short of the usual."""
_LEAST_COMPARED = 0.25
"""Weeks are not compared if the hours that both recorded hold less of the active players."""


class Change(NamedTuple):
    topic: str
    finding: str
    guild: str | None
    other: str | None
    before: int | None
    after: int
    evidence: str


def as_table(changes: list[Change]) -> pd.DataFrame:
    rows = pd.DataFrame(changes, columns=list(Change._fields))
    return rows.astype({"before": "Int64", "after": "Int64"})


def in_players(active: ActiveDays, week: Period) -> Iterator[Change]:
    whole = [
        int(active.during(each).sum()) for each in (Period(week.start - WEEK, week.start), week)
    ]
    earlier, later = active.in_both_weeks(week)
    before, after = int(earlier.sum()), int(later.sum())
    finding = f"{counted(whole[1], 'player')} {'was' if whole[1] == 1 else 'were'} active"
    evidence = f"The week is {span(week)}. {ACTIVE}"
    if not before or max(before, after) < _LEAST_COMPARED * max(whole):
        evidence += " Too little of both this week and the one before was recorded to compare them."
        if any(whole):
            yield Change("players", f"{finding}.", None, None, None, whole[1], evidence)
        return
    way = "more" if after > before else "fewer"
    change = "as many as" if after == before else f"{abs(after - before):,} {way} than"
    if [before, after] == whole:
        finding += f", {change} the week before."
    else:
        finding += f". In the hours that both weeks recorded, there were {change} the week before."
        evidence += (
            f" The data has gaps, so only those hours are compared: {before:,} became {after:,}."
        )
    kept = percent((earlier & active.during(week)).sum() / before)
    evidence += f" Of the {before:,} active the week before, {kept} came back."
    yield Change("players", finding, None, None, before, after, evidence)


def in_newcomers(
    newcomers: pd.DataFrame, active: ActiveDays, week: Period, counted_from: int
) -> Iterator[Change]:
    """Those who were merely seen for the first time may be old players, and make no finding."""
    start, known = max(week.start, counted_from), newcomers[newcomers["basis"] != FIRST_SEEN]
    new, week_before = known[known["arrived"] >= start], Period(week.start - WEEK, week.start)
    earlier = int(known["arrived"].between(week_before.start, week.start - 1).sum())
    weeks = zip(active.in_both_weeks(week), (week_before, week), strict=True)
    alike = all((compared == active.during(each)).all() for compared, each in weeks)
    before = earlier if alike and counted_from <= week_before.start else None
    if len(new):
        finding = f"Of {counted(len(new), 'newcomer')}, {new['alone'].sum():,} found nobody so far."
        evidence = (
            f"Newcomers are new characters, first active on {moment(start)} or later. Those who "
            "found nobody have no friendly tie and no guild."
        ) + ("" if before is None else f" The week before had {counted(before, 'newcomer')}.")
        yield Change("newcomers", finding, None, None, before, len(new), evidence)


def in_moves(moves: pd.DataFrame, week: Period) -> Iterator[Change]:
    recent = moves[moves["at"] >= week.start].sort_values("players", ascending=False, kind="stable")
    for x in recent.to_dict("records"):
        finding = headline(x["event"], x["guild"], x["other"], x["players"]) + "."
        sizes = x["guild_size"], x["stayed"]
        yield Change("moves", finding, x["guild"], x["other"], *sizes, x["evidence"])


def in_relations(relations: Relations) -> Iterator[Change]:
    for change, week in (("new", relations.last_week), ("ended", relations.week_before)):
        found = relations.during(week)
        for x in found[found["change"] == change].to_dict("records"):
            finding = headline(f"{change} {x['relation']}", x["guild"], x["other"]) + "."
            before, after = x["pairs_week_before"], x["pairs_last_week"]
            evidence = (
                f"{x['evidence']} Among those who were members in both weeks, {before:,} pairs "
                f"became {after:,}."
            )
            yield Change("relations", finding, x["guild"], x["other"], before, after, evidence)


def in_guilds(active: ActiveDays, memberships: pd.DataFrame, week: Period) -> Iterator[Change]:
    """Guilds whose lasting members stopped playing more often than other guilds' did.

    Those who play only at hours that this week did not record had no chance to be seen again.
    """
    lasting = memberships[(memberships["start"] < week.start) & (memberships["end"] >= week.end)]
    player = active.players.get_indexer(pd.Index(lasting["player"]))
    before, after = active.in_both_weeks(week)[0][player], active.during(week)[player]
    flags = pd.DataFrame({"before": before, "after": before & after})
    guilds = flags.groupby(lasting["guild"].to_numpy()).sum()
    guilds = guilds[guilds["before"] > 0]
    usual = guilds["after"].sum() / max(guilds["before"].sum(), 1)
    quiet = discoveries(p_at_most(guilds["after"], guilds["before"], usual))
    guilds = guilds[quiet & (guilds["before"] >= _LEAST_MEMBERS)]
    guilds = guilds[(guilds["after"] <= (1 - _NOTABLE) * usual * guilds["before"])]
    for guild, was, now in guilds.sort_values("before", ascending=False).itertuples():
        evidence = (
            f"Of {counted(was, 'member')} who were active the week before and are still in it, "
            f"{now:,} came back, against {percent(usual)} in all guilds."
        )
        yield Change(
            "guilds", headline("quiet", guild, None) + ".", guild, None, was, now, evidence
        )
