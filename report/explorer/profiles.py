"""The pages of one guild, player, team or community."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

import pandas as pd

from ...model.headlines import ACTIVE
from ...model.names import guild_label
from ...model.results import Statuses
from ...model.time import DAY, Period
from ...model.words import moment, number, percent
from ..blocks import Block, Facts, Link, Section, Text, not_current, note
from ..pictures.days import days_picture
from ..pictures.flows import flows_picture
from ..pictures.members import members_picture
from ..pictures.relations import relations_picture
from ..sections.guilds import MOVES, RELATIONS
from ..tables import ACTIVITY, GUILD, PLAYER, PLAYERS, Column, Table
from .page import Page, Tables

_SESSIONS, _HOURS = Column("Sessions", "count"), Column("Hours", "tenths")
_TEAM, _COMMUNITY = Column("Team", "team"), Column("Community", "community")
_ATTENDANCE, _WHY = Column("Of its sessions", "bar"), Column("Why", "sentence")
_SPELL = {"start": Column("From", "day"), "end": Column("Until", "day")}
_RISKS = {
    "leave_probability": Column("Chance of leaving", "percent"),
    "quit_probability": Column("Chance of quitting", "percent"),
}

TEAMS = {
    "team": _TEAM,
    "activity": ACTIVITY,
    "sessions": _SESSIONS,
    "usual_days": Column("Usual days"),
    "usual_hours": Column("Usual hours"),
    "fading": Column("Fading", "flag"),
}
_LEADERS = {
    "player": PLAYER,
    "rank": Column("Rank", "count"),
    "followers": Column("Likeliest to follow", "player"),
    "reasons": _WHY,
}
_OF_A_GUILD = {
    "members": {
        "player": PLAYER,
        "since": Column("Member since", "day"),
        "last_active": Column("Last active", "day"),
        "level": Column("Level", "count"),
        **_RISKS,
    },
    "leaders": _LEADERS,
    "teams": {**TEAMS, "members": Column("Core from this guild", "count")},
    "communities": {
        "community": _COMMUNITY,
        "activity": ACTIVITY,
        "members": Column("Members in it", "count"),
        "share": Column("Of all members", "bar"),
    },
    "contacts": {
        "other": GUILD,
        "activity": ACTIVITY,
        "pairs": Column("Pairs of players", "count"),
        "their_players": Column("Its players among them", "count"),
    },
    "relations": RELATIONS,
    "moves": MOVES,
    "flows": {"guild": Column("From", "guild"), "other": Column("To", "guild"), "players": PLAYERS},
    "history": {
        "day": Column("Day", "day"),
        "joined": Column("Joined", "count"),
        "left": Column("Left", "count"),
    },
    "forecast": {"fail_probability": Column("Chance of losing half", "bar"), "reasons": _WHY},
}
_OF_A_PLAYER = {
    "guilds": {"guild": GUILD, **_SPELL},
    "leaders": _LEADERS,
    "teams": {
        "team": _TEAM,
        "activity": ACTIVITY,
        "role": Column("Role"),
        "sessions": _SESSIONS,
        "attendance": _ATTENDANCE,
    },
    "communities": {"community": _COMMUNITY, "activity": ACTIVITY, **_SPELL},
    "teammates": {"teammate": PLAYER, "activity": ACTIVITY, "sessions": _SESSIONS, "hours": _HOURS},
    "contacts": {
        "contact": PLAYER,
        "activity": ACTIVITY,
        "sent": Column("Sent", "count"),
        "received": Column("Received", "count"),
    },
    "moves": MOVES,
    "forecast": {
        "leave_probability": _RISKS["leave_probability"],
        "leave_reasons": Column("Why"),
        "quit_probability": _RISKS["quit_probability"],
        "quit_reasons": Column("Why"),
        "recommended_guilds": Column("Guilds to recommend", "guild"),
    },
}
_TEAM_MEMBERS = {
    "player": PLAYER,
    "guild": GUILD,
    "role": Column("Role"),
    "sessions": _SESSIONS,
    "attendance": _ATTENDANCE,
}
_LINEAGE = {
    "earlier": Column("From", "community"),
    "kind": Column("By"),
    "later": Column("To", "community"),
    "at": Column("Day", "day"),
    "players": PLAYERS,
}


def guild(tables: Tables, stored: Statuses, period: Period) -> Page:
    summary = _row(tables["summary"])

    def table(name: str, caption: str = "", rows: int = 10) -> Table:
        return Table(name, caption, tables[name], _OF_A_GUILD[name], rows)

    largest = tables["communities"].sort_values("members", ascending=False, kind="stable")
    tables = {**tables, "communities": largest}
    facts = {
        "Members": number(summary["members"]),
        "Active in the last week": number(summary["active_last_week"]),
        "Joined or first seen": number(summary["joined"]),
        "Left": number(summary["left"]),
    }
    relations: list[Block] = [table("relations", rows=5), *_state(stored, "relations")]
    if len(tables["relations"]):
        relations.insert(0, relations_picture("Its foes and partners", tables["relations"]))
    history: list[Block] = [
        *_members_by_day(tables["history"], summary["members"], period),
        table("history", "Days with a change", 5),
    ]
    if len(tables["flows"]):
        history.append(flows_picture("Where members came from and went", tables["flows"]))
    history += [
        table("flows", "Changes of guild", 5),
        table("moves", "Groups that moved together", 5),
    ]
    sections: dict[str, list[Block]] = {
        "Who plays together": [
            *_network(tables, summary["members"]),
            table("teams", "Its standing teams"),
            *_state(stored, "teams"),
            table("communities", "The communities that its members are in", 5),
            *_state(stored, "communities"),
        ],
        "Who holds it together": [table("leaders"), *_state(stored, "leaders")],
        "Members": [
            table("forecast", "Outlook"),
            table(
                "members", "Those likeliest to leave first" if stored["leavers"].period else "", 15
            ),
            note(ACTIVE),
            *_state(stored, "guilds", "leavers"),
        ],
        "Other guilds": [*relations, table("contacts", "With whom its members deal most")],
        "History": [*history, *_state(stored, "moves")],
    }
    return Page("Guild", guild_label(summary["guild"]), [Facts(facts)], _sections(sections))


def player(tables: Tables, stored: Statuses) -> Page:
    summary = _row(tables["summary"])

    def table(name: str, caption: str = "") -> Table:
        return Table(name, caption, tables[name], _OF_A_PLAYER[name])

    last, hours = summary["last_active"], summary["hours_online"]
    facts = {
        "Guild": guild_label(summary["guild"] or "none"),
        "Last active": last and moment(int(last.timestamp())),
        "Hours online, ever": hours and number(hours, 1),
        **{name.capitalize(): summary[name] for name in ("level", "race", "class")},
    }
    links = {"Guild": Link("guild", summary["guild"])} if summary["guild"] else None
    sections: dict[str, list[Block]] = {
        "Outlook": [table("forecast"), *_state(stored, "leavers", "recommend")],
        "Whom they play with": [
            table("teams", "Standing teams"),
            *_state(stored, "teams"),
            table("teammates", "Team-mates, by time together"),
            table("contacts", "Contacts"),
        ],
        "Guilds": [
            table("guilds", "Memberships"),
            table("leaders", "Their place in the guild, or that of the leader they rely on"),
            table("moves", "Moves with others"),
            *_state(stored, "leaders", "moves"),
        ],
        "Communities": [table("communities"), *_state(stored, "communities")],
    }
    known = {name: str(value) for name, value in facts.items() if value is not None}
    return Page("Player", summary["player"], [Facts(known, links)], _sections(sections))


def team(tables: Tables, stored: Statuses) -> Page:
    summary, members = _row(tables["summary"]), tables["members"]
    days = summary["usual_days"]
    facts = {
        "Core": number(summary["core"]),
        "Sessions": number(summary["sessions"]),
        "Core's attendance": percent(summary["attendance"]),
        "Usual days": "Every day" if len(days) == 7 else ", ".join(days),
        "Usual hours": summary["usual_hours"],
        "Last met": moment(int(summary["last_session"].timestamp())),
    }
    sections: dict[str, list[Block]] = {
        "Players": [
            Table("members", "", members, _TEAM_MEMBERS, 25),
            note("The core came to half of its sessions or more. The others are its fringe."),
        ],
        "Who plays together": [*_network(tables, len(members))],
    }
    kicker = f"Standing team in {summary['activity']}{' · fading' if summary['fading'] else ''}"
    title = f"Team {summary['team']}"
    return Page(kicker, title, [Facts(facts), *_state(stored, "teams")], _sections(sections))


def community(tables: Tables, stored: Statuses) -> Page:
    summary, members = _row(tables["summary"]), tables["members"]
    present, guilds = members[members["present"].astype(bool)], tables["guilds"]
    facts = {
        "Players at the period's end": number(len(present)),
        "Players in the period": number(members["player"].nunique()),
        "First found": moment(int(summary["start"].timestamp())),
    }
    stays = {"player": PLAYER, "guild": GUILD, **_SPELL}
    sections: dict[str, list[Block]] = {
        "Who plays together": [
            *_network(tables, len(present) or members["player"].nunique()),
            Table(
                "guilds", "Guilds of those in it now", guilds, {"guild": GUILD, "players": PLAYERS}
            ),
        ],
        "Players": [Table("members", "Those still in it first", members, stays, 20)],
        "Splits and mergers": [
            Table("lineage", "", tables["lineage"].assign(activity=summary["activity"]), _LINEAGE),
            *_state(stored, "events"),
        ],
    }
    kicker, title = f"Community in {summary['activity']}", f"Community {summary['community']}"
    return Page(kicker, title, [Facts(facts), *_state(stored, "communities")], _sections(sections))


def _row(summary: pd.DataFrame) -> Mapping[Any, Any]:
    return summary.astype(object).where(summary.notna(), None).to_dict("records")[0]


def _sections(blocks: Mapping[str, list[Block]]) -> list[Section]:
    def or_nothing(own: list[Block]) -> list[Block]:
        shown = [x for x in own if not (isinstance(x, Table) and x.rows.empty)]
        return own if shown else [*own, note("There is nothing here for this period.")]

    return [Section(x.lower().replace(" ", "-"), x, or_nothing(own)) for x, own in blocks.items()]


def _state(stored: Statuses, *results: str) -> list[Text]:
    return not_current(*(stored[name] for name in results))


def _network(tables: Tables, everyone: int) -> Iterator[Block]:
    """`groups` has a `player`, their guild, team or community, and the `activity` of the ties."""
    groups, ties = tables["groups"].dropna(), tables["ties"]
    if ties.empty:
        return
    title, kind, names, links = "Who plays with whom", groups.columns[1], {}, {}
    for player, group, activity in groups.itertuples(index=False):
        title = f"Who plays with whom in {activity}, by {kind}"
        names[player] = name = guild_label(group) if kind == "guild" else f"{kind.capitalize()} {group}"
        links[name] = Link(cast(Any, kind), str(group), activity if kind == "community" else None)
    yield members_picture(title, pd.Series(names, dtype=object), links, ties, everyone)


def _members_by_day(history: pd.DataFrame, members: int, period: Period) -> Iterator[Block]:
    """Counted back from the members at the period's end."""
    if history.empty:
        return
    changed = [int(day.timestamp()) for day in history["day"]]
    net = pd.Series((history["joined"] - history["left"]).to_numpy(), changed)
    days = range(min(changed), max(period.end, max(changed) + 1), DAY)
    gained = net.reindex(days, fill_value=0).cumsum()
    yield days_picture(
        "Members at the end of each day", (gained + members - gained.iloc[-1]).astype(int), "member"
    )
