"""All that is known of one guild, player, team or community.

Every table is a seek from that node, so the time does not depend on how many others there are.
What takes the whole world to work out is shown as it was last stored.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from functools import cache, partial
from typing import Any

import pandas as pd

from ...analytics.guilds.closest import closest_contacts
from ...cypher.adhoc import run_cypher
from ...cypher.combinations import read_parts
from ...cypher.named import named_queries, roles_in
from ...cypher.statements import statement
from ...model.errors import NoDataError
from ...model.roles import Columns, columns
from ...model.tables import with_datetimes
from ...model.time import DAY, FOREVER, HOUR, UNDATED, WEEK, Period, iso, to_datetime
from ..pseudonyms import IdMask
from .active import read_active_days
from .dataset import Dataset
from .world import World

Tables = dict[str, pd.DataFrame]

_OF_A_GUILD = {
    "members": "profiles.members",
    "leaders": "guild-leaders",
    "teams": "guild-teams",
    "communities": "guild-split",
    "contacts": "guild-contacts",
    "relations": "guild-relations",
    "moves": "guild-moves",
    "flows": "guild-flows",
    "history": "guild-history",
    "forecast": "profiles.guild_forecast",
}
_OF_A_PLAYER = {
    "summary": "profiles.player",
    "guilds": "player-guilds",
    "leaders": "profiles.player_leaders",
    "teams": "player-teams",
    "communities": "player-communities",
    "teammates": "teammates",
    "contacts": "contacts",
    "moves": "profiles.player_moves",
    "forecast": "profiles.player_forecast",
}
_ON_A_GUILD_PAGE = {x: _OF_A_GUILD[x] for x in ("members", "communities", "flows", "history")}
_ON_A_PLAYER_PAGE = {
    **{x: _OF_A_PLAYER[x] for x in ("summary", "guilds", "communities", "teammates", "contacts")},
    "opponents": "opponents",
}
"""Pages take the rest from whole results, which can be of any period."""

_OF_A_COMMUNITY = {
    "summary": "profiles.community",
    "members": "profiles.community_members",
    "lineage": "lineage",
}
_DERIVED_ROLES = columns(
    player="player contact",
    guild="guild other",
    activity="activity",
    team="team",
    text="measure",
    share="attendance",
)
"""Of the tables that are worked out here."""

_OUTSIDERS = "profiles.outsiders"
_READS_AT_ONCE = 3
_MAX_GROUPED = 2_000
"""Members of a guild whose teams are read for a picture."""

_MAX_PICTURED = 200
"""Players among whom ties are read for a picture."""


class Profiles:
    def __init__(self, world: World, period: Period, mask: IdMask) -> None:
        self._world, self._period, self._mask = world, period, mask
        self._end = min(period.end, world.extent.end)
        self.hostile = [name for name, each in world.activities.items() if each.hostile]
        self._friendly = [name for name in world.activities if name not in self.hostile]
        times = {"from": iso(period.start), "to": iso(period.end), "at": iso(period.end - 1)}
        self._given = {"world": world.name, "activity": None, **times}

    def exists(self, kind: str, name: str) -> bool:
        return not self._read(f"profiles.find_{kind}", id=name).empty

    def table(self, name: str) -> pd.DataFrame:
        """A statement or named query about the whole world."""
        return self._masked({name: self._read(name)}, {name: name})[name]

    def guild(self, guild: str) -> Tables:
        return self._masked(self._guild(guild, _OF_A_GUILD), _OF_A_GUILD)

    def guild_page(self, guild: str) -> Tables:
        def measures(week: Profiles) -> dict[str, float]:
            members = tables["members"]
            if week._period.end < self._end:
                members = week._with_last_active(week._read("profiles.members", guild=guild))
            return {"Members": len(members), "Active members": week._active_last_week(members)}

        tables = self._guild(guild, _ON_A_GUILD_PAGE | {"outsiders": _OUTSIDERS})
        if self._period.end < self._world.extent.end:  # The forecast knows what came later.
            tables["members"] = tables["members"].filter(regex="^(?!.*probability)")
            tables["members"] = tables["members"].sort_values("player", ignore_index=True)
        met = tables["outsiders"]
        by_guild = met.groupby(["guild", "activity"])["members_met"]
        contacts = by_guild.agg(pairs="sum", their_players="size").reset_index()
        tables["contacts"] = contacts.sort_values("pairs", ascending=False, kind="stable")
        tables["outsiders"] = met[met["activity"].isin(self._friendly)]
        tables |= self._network_by_team(tables["members"]) | self._weeks(measures)
        return self._masked(tables, _ON_A_GUILD_PAGE)

    def _guild(self, guild: str, sources: Mapping[str, str]) -> Tables:
        tables = self._tables(sources, guild=guild)
        members, history = self._with_last_active(tables["members"]), tables["history"]
        summary = {
            "guild": guild,
            "members": len(members),
            "active_last_week": self._active_last_week(members),
            "joined": int(history["joined"].sum()),
            "left": int(history["left"].sum()),
            "first_seen": int(history["first_seen"].sum()),
        }
        return {"summary": pd.DataFrame([summary]), **tables}

    def player(self, player: str, sources: Mapping[str, str] = _OF_A_PLAYER) -> Tables:
        tables = self._tables(sources, player=player)
        tables["summary"] = tables["summary"].assign(last_active=self._last_active([player]))
        return self._masked(tables, sources)

    def player_page(self, player: str) -> Tables:
        def measures(week: Profiles) -> dict[str, float]:
            # The explorer's warm-up asks for nobody, and gets no row.
            row = week._read("profiles.player_week", player=player).sum()
            return {str(x).replace("_", " ").capitalize(): row[x] for x in row.index}

        tables = self.player(player, _ON_A_PLAYER_PAGE)
        for name in ("guilds", "communities"):
            rows, (start, end) = tables[name], map(to_datetime, astuple(self._period))
            begun, ended = (pd.to_datetime(rows[x], utc=True) for x in ("start", "end"))
            tables[name] = rows[~((begun >= end) | (ended <= start))]
        return tables | self._weeks(measures)

    def team_page(self, players: list[str], activity: str) -> Tables:
        members = self._read("profiles.guilds_of", players=players)
        return self._masked(self._network_by_guild(members, activity), {})

    def community(self, activity: str, community: int) -> Tables:
        tables = self._tables(_OF_A_COMMUNITY, activity=activity, community=community)
        if tables["summary"].empty:
            raise NoDataError(
                f"World {self._world.name!r} has no community {community} in {activity!r}."
            )
        members = tables["members"]
        present = members[members["present"].astype(bool)]
        guilds = present.groupby("guild").size().sort_values(ascending=False, kind="stable")
        pictured = present if len(present) else members.drop_duplicates("player")
        tables["guilds"] = guilds.reset_index(name="players")
        return self._masked(tables | self._network_by_guild(pictured, activity), _OF_A_COMMUNITY)

    def _with_last_active(self, members: pd.DataFrame) -> pd.DataFrame:
        members.insert(2, "last_active", self._last_active(members["player"].tolist()))
        return members

    def _weeks(self, measures: Callable[["Profiles"], dict[str, float]]) -> Tables:
        """The period's last week beside the one before, if the data reaches back that far."""
        world, end = self._world, self._end
        if end - 2 * WEEK < world.extent.start // DAY * DAY:
            return {}
        weeks = {}
        for name, last in (("week_before", end - WEEK), ("last_week", end)):
            week = Period(last - WEEK, last)
            seen = Dataset(world).observed(week)
            watched = {"Hours recorded": (seen["end"] - seen["start"]).sum() / HOUR}
            weeks[name] = measures(Profiles(world, week, self._mask)) | watched
        rows = pd.DataFrame(weeks, dtype=float).round(1).rename_axis("measure")
        rows = rows[rows.any(axis="columns")].assign(change=rows["last_week"] - rows["week_before"])
        return {"weeks": rows.dropna().reset_index()}

    def _masked(self, tables: Tables, sources: Mapping[str, str]) -> Tables:
        roles = {name: roles_in(_text(source)) for name, source in sources.items()}
        return {x: self._mask.table(tables[x], roles.get(x, _DERIVED_ROLES)) for x in tables}

    def _network_by_team(self, members: pd.DataFrame) -> Tables:
        """In the activity that holds most pairs of them. Without teams, by their communities."""
        latest = members.sort_values("last_active", ascending=False, kind="stable")
        players = latest["player"].head(_MAX_GROUPED).tolist()
        # The stored teams are today's.
        friendly, whole = self._friendly, self._period == Period()
        groups = self._read("profiles.teams", players=players if whole else [])
        if groups.empty:
            groups = self._read("profiles.communities", players=players, activities=friendly)
        if groups.empty:
            return {"groups": groups, "ties": self._ties(players[:_MAX_PICTURED], friendly)}
        groups = groups.drop_duplicates(["activity", "player"])
        sizes = groups.groupby(["activity", groups.columns[1]]).size()
        activity = (sizes**2).groupby("activity").sum().idxmax()
        groups = groups[groups["activity"] == activity]
        pictured = list(dict.fromkeys([*groups["player"], *players]))[:_MAX_PICTURED]
        return {"groups": groups, "ties": self._ties(pictured, self._sources(str(activity)))}

    def _network_by_guild(self, members: pd.DataFrame, activity: str) -> Tables:
        pictured = members.head(_MAX_PICTURED)[["player", "guild"]]
        ties = self._ties(pictured["player"].tolist(), self._sources(activity))
        return {"groups": pictured.assign(activity=activity), "ties": ties}

    def _sources(self, activity: str) -> list[str]:
        return read_parts(self._world.database, self._world.name).get(activity, [activity])

    def _read(self, name: str, **parameters: Any) -> pd.DataFrame:
        return run_cypher(self._world.database, _text(name), self._given | parameters, write=False)

    def _tables(self, sources: Mapping[str, str], **node: Any) -> Tables:
        with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            tables = pool.map(partial(self._read, **node), sources.values())
            return dict(zip(sources, tables, strict=True))

    def _ties(self, players: list[str], activities: list[str]) -> pd.DataFrame:
        chosen = {"players": players, "activities": activities}
        ((meetings,),) = self._world.database.read("profiles.meetings", **self._given, **chosen)
        return closest_contacts(meetings)

    def _active_last_week(self, members: pd.DataFrame) -> int:
        """As `Dataset.active` has it. The graph knows days, so the first day's rows are read."""
        end, last = self._end, members["last_active"]
        first_day = Period(end - WEEK, -((WEEK - end) // DAY) * DAY)
        surely = int((last >= to_datetime(first_day.end)).sum())
        perhaps = members["player"][last == to_datetime(first_day.end - DAY)]
        if perhaps.empty or not first_day.seconds:
            return surely
        active = read_active_days(self._world, first_day).during(first_day)
        return surely + int(active[self._world.numbers(perhaps)].sum())

    def _last_active(self, players: list[str]) -> "pd.Series[Any]":
        """The last UTC day of each, in their order."""
        seek = {"players": players, "start": UNDATED + 1, "end": self._period.end}
        found = self._world.database.read("profiles.last_active", world=self._world.name, **seek)
        last = {player: at // DAY * DAY for player, at in found}
        days = pd.DataFrame({"day": [last.get(player, FOREVER) for player in players]})
        return with_datetimes(days, "day")["day"]


@cache
def page_roles() -> Columns:
    """Of the columns in all tables of pages, among which a name has one meaning."""
    tables = (_ON_A_GUILD_PAGE, _ON_A_PLAYER_PAGE, _OF_A_COMMUNITY, {"": "communities"})
    declared = (roles_in(_text(source)) for each in tables for source in each.values())
    return {name: role for each in (*declared, _DERIVED_ROLES) for name, role in each.items()}


def _text(name: str) -> str:
    """Of a statement, or of a named query."""
    if name == _OUTSIDERS:
        subquery, end, _ = _text("guild-contacts").partition("\n}\n")
        return subquery + end + statement(name)
    return statement(name) if "." in name else named_queries()[name].text
