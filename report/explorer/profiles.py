"""The pages of one guild, player, team or community."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, cast

import pandas as pd

from ...model.headlines import ACTIVE
from ...model.names import NAMELESS, guild_label
from ...model.time import DAY, Period
from ...model.words import moment, number, percent
from ..answers import lay_out
from ..blocks import Block, Facts, Link, Section, note
from ..pictures.canvas import Picture
from ..pictures.days import draw_days
from ..pictures.flows import flows_picture
from ..pictures.members import draw_members
from ..tables import records
from .page import Page, PageData

_RISKS = "leave_probability quit_probability"
"""They are listed with the forecast, which says how far to trust them."""


def guild(read: PageData) -> Page:
    (summary,), flows = records(read.tables["summary"]), read.tables["flows"]
    name, table = summary["guild"], read.table
    facts = {
        "Members": number(summary["members"]),
        "Active in the last week": number(summary["active_last_week"]),
        "Joined": number(summary["joined"]),
        "Left": number(summary["left"]),
    }
    first: dict[str, list[Block]] = {
        "Who plays together": [
            *_network(read, summary["members"]),
            table("communities", "The communities that its members are in", by="members"),
        ],
        "Members": [table("members", without=_RISKS, limit=10), note(ACTIVE)],
    }
    last: dict[str, list[Block]] = {
        "Outside the guild": [
            table("outsiders", "Who plays with it from outside", limit=10),
            table("contacts", "With which guilds its members deal most"),
        ],
        "History": [
            *_members_by_day(read.tables["history"], summary["members"], read.period),
            table("history", "Days with a change"),
            *([flows_picture("Where members came from and went", flows)] if len(flows) else []),
            table("flows", "Changes of guild", headings={"guild": "From", "other": "To"}),
        ],
    }
    kicker = f"Guild with the id {name}" if NAMELESS.fullmatch(name) else "Guild"
    return _page(read.about("guild", name), kicker, guild_label(name), Facts(facts), first, last)


def player(read: PageData) -> Page:
    (summary,), table = records(read.tables["summary"]), read.table
    name, last, hours = summary["player"], summary["last_active"], summary["hours_online"]
    facts = {
        "Guild": guild_label(summary["guild"] or "none"),
        "Last active": last and moment(int(last.timestamp())),
        "Hours online, ever": hours and number(hours, 1),
        **{each.capitalize(): summary[each] for each in ("level", "race", "class")},
    }
    links = {"Guild": Link("guild", summary["guild"])} if summary["guild"] else None
    known = Facts({x: str(value) for x, value in facts.items() if value is not None}, links)
    first: dict[str, list[Block]] = {
        "Whom they play with": [
            table("teammates", "Team-mates, by time together", headings={"teammate": "Team-mate"}),
            table("opponents", "Opponents"),
            table("contacts", "Contacts"),
        ]
    }
    history: list[Block] = [table("guilds", "Guilds"), table("communities", "Communities")]
    return _page(read.about("player", name), "Player", name, known, first, {"History": history})


def team(read: PageData) -> Page:
    (summary,) = records(read.tables["summary"])
    team, days = summary["team"], summary["usual_days"]
    facts = {
        "Line-up": number(summary["core"]),
        "Sessions": number(summary["sessions"]),
        "Line-up's attendance": percent(summary["attendance"]),
        "Usual days": "Every day" if len(days) == 7 else ", ".join(days),
        "Usual hours": summary["usual_hours"],
        "Last met": moment(int(summary["last_session"].timestamp())),
    }
    members = read.table("members", without="team activity", limit=20)
    blocks: list[Block] = [members, *_network(read, len(members.rows))]
    kicker = f"Standing team in {summary['activity']}{' · fading' if summary['fading'] else ''}"
    title = summary["team_name"] or f"Team {team}"
    return _page(read.about("team", team), kicker, title, Facts(facts), {"Players": blocks}, {})


def community(read: PageData) -> Page:
    (summary,), members = records(read.tables["summary"]), read.tables["members"]
    present, everyone = int(members["present"].sum()), members["player"].nunique()
    facts = {
        "Players at the period's end": number(present),
        "Players in the period": number(everyone),
        "First found": moment(int(summary["start"].timestamp())),
    }
    sections: dict[str, list[Block]] = {
        "Who plays together": [
            *_network(read, present or everyone),
            read.table("guilds", "Guilds of those in it now"),
        ],
        "Players": [read.table("members", "Those still in it first", without="present", limit=20)],
        "Splits and mergers": [read.table("lineage", without="activity generation")],
    }
    kicker, title = f"Community in {summary['activity']}", f"Community {summary['community']}"
    return _page(read, kicker, title, Facts(facts), sections, {})


_Blocks = Mapping[str, list[Block]]


def _page(read: PageData, kicker: str, title: str, facts: Facts, *own: _Blocks) -> Page:
    """The rows of every result that name it stand between its `own` first and last sections."""
    first, last = (
        [Section(x.lower().replace(" ", "-"), x, blocks) for x, blocks in each.items()]
        for each in own
    )
    lead: list[Block] = [facts]
    if "weeks" in read.tables:
        lead.append(read.table("weeks", "The last week, against the one before"))
    found = lay_out(read.answers, whole_world=False)
    return read.page(kicker, title, lead, [*first, *found, *last])


def _network(read: PageData, everyone: int) -> Iterator[Block]:
    """`groups` has a `player`, their guild, team or community, and the `activity` of the ties."""
    groups, ties = read.tables["groups"].dropna(), read.tables["ties"]
    if ties.empty:
        return
    title, kind, names, links = "Who plays with whom", groups.columns[1], {}, {}
    for player, group, activity in groups.itertuples(index=False):
        title = f"Who plays with whom in {activity}, by {kind}"
        name = guild_label(group) if kind == "guild" else f"{kind.capitalize()} {group}"
        names[player] = name
        links[name] = Link(cast(Any, kind), str(group), activity if kind == "community" else None)
    yield Picture(
        title, partial(draw_members, pd.Series(names, dtype=object), links, ties, everyone)
    )


def _members_by_day(history: pd.DataFrame, members: int, period: Period) -> Iterator[Block]:
    """Counted back from the members at the period's end. Those first seen were there before."""
    if history.empty:
        return
    changed = [int(day.timestamp()) for day in history["day"]]
    net = pd.Series((history["joined"] - history["left"]).to_numpy(), changed)
    days = range(min(changed), max(period.end, max(changed) + 1), DAY)
    gained = net.reindex(days, fill_value=0).cumsum()
    counts = (gained + members - gained.iloc[-1]).astype(int)
    yield Picture("Members at the end of each day", partial(draw_days, counts, "member", ()))
