"""All that is known of one guild, player, team or community.

Every table is a seek from that node, so the time does not depend on how many others there are.
What takes the whole world to work out is shown as it was last stored.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pandas as pd

from ...analytics.guilds.closest import closest_contacts
from ...cypher.adhoc import run_cypher
from ...cypher.combinations import read_parts
from ...cypher.named import named_queries, roles_in
from ...cypher.statements import statement
from ...model.errors import NoDataError
from ...model.roles import columns
from ...model.tables import with_datetimes
from ...model.time import DAY, FOREVER, UNDATED, WEEK, Period, iso
from ..pseudonyms import IdMask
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
_OF_A_TEAM = {"summary": "profiles.team", "members": "profiles.team_members"}
_OF_A_COMMUNITY = {
    "summary": "profiles.community",
    "members": "profiles.community_members",
    "lineage": "lineage",
}
_DERIVED = columns(player="player contact", guild="guild", activity="activity", team="team")
"""Of the tables that are worked out here."""

_READS_AT_ONCE = 3
_GROUPED = 2_000
"""Members of a guild whose teams are read for a picture."""

_PICTURED = 200
"""Players among whom ties are read for a picture."""


class Profiles:
    def __init__(self, world: World, period: Period, mask: IdMask) -> None:
        self._world, self._period, self._mask = world, period, mask
        times = {"from": period.start, "to": period.end, "at": period.end - 1}
        self._given = {"world": world.name, "activity": None} | {
            x: iso(at) for x, at in times.items()
        }

    def exists(self, kind: str, name: str) -> bool:
        return not self._read(f"profiles.find_{kind}", id=name).empty

    def table(self, name: str) -> pd.DataFrame:
        """A statement or named query about the whole world."""
        return self._masked({name: self._read(name)}, {name: name})[name]

    def guild(self, guild: str, *, pictured: bool = False) -> Tables:
        tables = self._tables(_OF_A_GUILD, guild=guild)
        members, history = tables["members"], tables["history"]
        members.insert(2, "last_active", self._last_active(members["player"].tolist()))
        end = min(self._period.end, self._world.extent.end)
        week = pd.Timestamp(end - WEEK, unit="s", tz="UTC").ceil("D")
        summary = {
            "guild": guild,
            "members": len(members),
            "active_last_week": (members["last_active"] >= week).sum(),
            "joined": int(history["joined"].sum()),
            "left": int(history["left"].sum()),
        }
        tables |= self._network_by_team(members) if pictured else {}
        return self._masked({"summary": pd.DataFrame([summary]), **tables}, _OF_A_GUILD)

    def player(self, player: str) -> Tables:
        tables = self._tables(_OF_A_PLAYER, player=player)
        tables["summary"] = tables["summary"].assign(last_active=self._last_active([player]))
        return self._masked(tables, _OF_A_PLAYER)

    def team(self, team: int) -> Tables:
        tables = self._tables(_OF_A_TEAM, team=team)
        if tables["summary"].empty:
            raise NoDataError(f"World {self._world.name!r} has no team {team}.")
        tables |= self._network_by_guild(tables["members"], tables["summary"]["activity"][0])
        return self._masked(tables, _OF_A_TEAM)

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

    def _masked(self, tables: Tables, sources: Mapping[str, str]) -> Tables:
        roles = {name: roles_in(_text(source)) for name, source in sources.items()}
        return {x: self._mask.table(tables[x], roles.get(x, _DERIVED)) for x in tables}

    def _network_by_team(self, members: pd.DataFrame) -> Tables:
        """In the activity that holds most pairs of them. Without teams, by their communities."""
        latest = members.sort_values("last_active", ascending=False, kind="stable")
        players = latest["player"].head(_GROUPED).tolist()
        friendly = [name for name, each in self._world.activities.items() if not each.hostile]
        groups = self._read("profiles.teams", players=players)
        if groups.empty:
            groups = self._read("profiles.communities", players=players, activities=friendly)
        if groups.empty:
            return {"groups": groups, "ties": self._ties(players[:_PICTURED], friendly)}
        groups = groups.drop_duplicates(["activity", "player"])
        sizes = groups.groupby(["activity", groups.columns[1]]).size()
        activity = (sizes**2).groupby("activity").sum().idxmax()
        groups = groups[groups["activity"] == activity]
        pictured = list(dict.fromkeys([*groups["player"], *players]))[:_PICTURED]
        return {"groups": groups, "ties": self._ties(pictured, self._sources(str(activity)))}

    def _network_by_guild(self, members: pd.DataFrame, activity: str) -> Tables:
        pictured = members.head(_PICTURED)[["player", "guild"]]
        ties = self._ties(pictured["player"].tolist(), self._sources(activity))
        return {"groups": pictured.assign(activity=activity), "ties": ties}

    def _sources(self, activity: str) -> list[str]:
        return read_parts(self._world.database, self._world.name).get(activity, [activity])

    def _read(self, name: str, **parameters: Any) -> pd.DataFrame:
        return run_cypher(self._world.database, _text(name), self._given | parameters, write=False)

    def _tables(self, sources: Mapping[str, str], **node: Any) -> Tables:
        with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            return dict(
                zip(sources, pool.map(partial(self._read, **node), sources.values()), strict=True)
            )

    def _ties(self, players: list[str], activities: list[str]) -> pd.DataFrame:
        chosen = {"players": players, "activities": activities}
        ((meetings,),) = self._world.database.read("profiles.meetings", **self._given, **chosen)
        return closest_contacts(meetings)

    def _last_active(self, players: list[str]) -> "pd.Series[Any]":
        """The last UTC day of each, in their order."""
        seek = {"players": players, "start": UNDATED + 1, "end": self._period.end}
        found = self._world.database.read("profiles.last_active", world=self._world.name, **seek)
        last = {player: at // DAY * DAY for player, at in found}
        days = pd.DataFrame({"day": [last.get(player, FOREVER) for player in players]})
        return with_datetimes(days, "day")["day"]


def _text(name: str) -> str:
    """Of a statement, or of a named query."""
    return statement(name) if "." in name else named_queries()[name].text
