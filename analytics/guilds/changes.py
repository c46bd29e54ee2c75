"""What changed in the last week, against the week before."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.headlines import ACTIVE, HEADLINES
from ...model.tables import Shape, table
from ...model.time import DAY, WEEK, Period
from ...model.words import counted, moment, percent, span
from .active import ActiveDays
from .chance import too_few
from .relations import Relations

CHANGES: Shape = {
    "topic": TEXT,
    "finding": TEXT,
    "guild": TEXT,
    "other": TEXT,
    "before": "Int64",
    "after": "Int64",
    "evidence": TEXT,
}

_LEAST_MEMBERS = 5
_NOTABLE = 0.25
"""The least share by which the returns to a quiet guild fall short of the usual."""


@dataclass(frozen=True)
class Change:
    topic: str
    finding: str
    guild: str | None
    other: str | None
    before: int | None
    after: int
    evidence: str


def as_table(changes: list[Change]) -> pd.DataFrame:
    return table(CHANGES, dict(pd.DataFrame(list(map(astuple, changes)), columns=list(CHANGES))))


def in_players(active: ActiveDays, week: Period) -> Iterator[Change]:
    weeks = _with_week_before(week)
    before, after = (int(active.during(each).sum()) for each in weeks)
    earlier, days = (_days_recorded(active, each) for each in weeks)
    finding = f"{counted(after, 'player')} {'was' if after == 1 else 'were'} active"
    evidence = f"The week is {span(week)}. {ACTIVE}"
    if not before:
        evidence += " There is no play in the week before to compare with."
    elif earlier != days:
        evidence += (
            f" It has {counted(days, 'day')} of data and the week before has {earlier}, so the "
            f"{before:,} of that week are no fair comparison."
        )
    else:
        way = "more" if after > before else "fewer"
        change = "as many as" if after == before else f"{abs(after - before):,} {way} than"
        finding += f", {change} the week before"
        kept = int((active.during(weeks[0]) & active.during(week)).sum())
        evidence += (
            f" Of the {before:,} active the week before, {percent(kept / before)} came back."
        )
    if before or after:
        yield Change("players", f"{finding}.", None, None, before or None, after, evidence)


def in_newcomers(newcomers: pd.DataFrame, week: Period, counted_from: int) -> Iterator[Change]:
    start = max(week.start, counted_from)
    new = newcomers[newcomers["arrived"] >= start]
    earlier = int(newcomers["arrived"].between(week.start - WEEK, week.start - 1).sum())
    before = earlier if counted_from <= week.start - WEEK else None
    if len(new):
        finding = f"Of {counted(len(new), 'newcomer')}, {new['alone'].sum():,} found nobody so far."
        evidence = (
            f"Newcomers were first active on {moment(start)} or later, and those who found nobody "
            "have no friendly tie and no guild."
        ) + ("" if before is None else f" The week before had {counted(before, 'newcomer')}.")
        yield Change("newcomers", finding, None, None, before, len(new), evidence)


def in_moves(moves: pd.DataFrame, week: Period) -> Iterator[Change]:
    recent = moves[moves["at"] >= week.start].sort_values("players", ascending=False, kind="stable")
    for x in recent.to_dict("records"):
        finding = HEADLINES[x["event"]].format(x["guild"], x["other"]) + "."
        sizes = x["guild_size"], x["stayed"]
        yield Change("moves", finding, x["guild"], x["other"], *sizes, x["evidence"])


def in_relations(relations: Relations) -> Iterator[Change]:
    for change, week in (("new", relations.last_week), ("ended", relations.week_before)):
        found = relations.during(week)
        for x in found[found["change"] == change].to_dict("records"):
            finding = HEADLINES[f"{change} {x['relation']}"].format(x["guild"], x["other"]) + "."
            before, after = x["pairs_week_before"], x["pairs_last_week"]
            evidence = (
                f"{x['evidence']} From one week to the next, {before:,} pairs became {after:,}."
            )
            yield Change("relations", finding, x["guild"], x["other"], before, after, evidence)


def in_guilds(active: ActiveDays, memberships: pd.DataFrame, week: Period) -> Iterator[Change]:
    """Guilds whose lasting members stopped playing more often than other guilds' did."""
    lasting = memberships[(memberships["start"] < week.start) & (memberships["end"] >= week.end)]
    player = active.players.get_indexer(pd.Index(lasting["player"]))
    before, after = (active.during(each)[player] for each in _with_week_before(week))
    flags = pd.DataFrame({"before": before, "after": before & after})
    guilds = flags.groupby(lasting["guild"].to_numpy()).sum()
    guilds = guilds[guilds["before"] > 0]
    usual = guilds["after"].sum() / max(guilds["before"].sum(), 1)
    quiet = too_few(guilds["after"], guilds["before"], usual, len(guilds))
    guilds = guilds[quiet & (guilds["before"] >= _LEAST_MEMBERS)]
    guilds = guilds[(guilds["after"] <= (1 - _NOTABLE) * usual * guilds["before"])]
    for guild, was, now in guilds.sort_values("before", ascending=False).itertuples():
        evidence = (
            f"Of {counted(was, 'member')} who were active the week before and are still in it, "
            f"{now:,} came back, against {percent(usual)} in all guilds."
        )
        yield Change("guilds", f"{guild} is going quiet.", guild, None, was, now, evidence)


def _with_week_before(week: Period) -> tuple[Period, Period]:
    return Period(week.start - WEEK, week.start), week


def _days_recorded(active: ActiveDays, week: Period) -> int:
    """How many of the week's seven stretches of 24 hours have any play."""
    times = active.rows[["first", "last"]].to_numpy().ravel()
    return len(np.unique((times[(times >= week.start) & (times < week.end)] - week.start) // DAY))
