"""All that is known of one guild or player.

Every table is a seek from that node, so the time does not depend on how many others there are.
What takes the whole world to work out is shown as it was last stored.
"""

import logging
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import pandas as pd

from ..cypher.named import named_queries
from ..cypher.properties import read_properties
from ..cypher.results import finished_results
from ..cypher.statements import statement
from ..model.errors import NoDataError
from ..model.headlines import ACTIVE
from ..model.tables import with_datetimes
from ..model.time import DAY, FOREVER, UNDATED, WEEK, Moment, Period, iso
from ..model.words import listed
from ._internal.world import World, reading
from ._query import query

log = logging.getLogger("guildgraph")

_COMMANDS = {
    "relations": "analyze relations",
    "moves": "analyze moves",
    "leaders": "analyze leaders",
    "leavers": "forecast leavers",
    "guilds": "forecast guilds",
    "recommend": "forecast recommend",
}
"""What stores each kind of result."""

_OF_A_GUILD = {
    "members": "profiles.members",
    "leaders": "guild-leaders",
    "communities": "guild-split",
    "contacts": "guild-contacts",
    "relations": "guild-relations",
    "moves": "guild-moves",
    "history": "guild-history",
    "forecast": "profiles.guild_forecast",
}
_OF_A_PLAYER = {
    "guilds": "player-guilds",
    "leaders": "profiles.player_leaders",
    "communities": "player-communities",
    "teammates": "teammates",
    "contacts": "contacts",
    "moves": "profiles.player_moves",
    "forecast": "profiles.player_forecast",
}


def guild(
    guild: str,
    *,
    world: str = "default",
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> dict[str, pd.DataFrame]:
    """A guild's tables by name, from `summary` and `members` to `forecast`."""
    period = Period.parse(start, end)
    with reading(world) as source:
        guild = _existing(source, "guild", str(guild), pseudonyms)
        tables = _tables(source, _OF_A_GUILD, period, guild=guild)
        members = tables["members"]
        members.insert(2, "last_active", _last_active(source, members["player"].tolist(), period))
        week = pd.Timestamp(min(period.end, source.extent.end) - WEEK, unit="s", tz="UTC")
        summary = {
            "guild": guild,
            "members": len(members),
            "active_last_week": (members["last_active"] >= week.ceil("D")).sum(),
            "joined": int(tables["history"]["joined"].sum()),
            "left": int(tables["history"]["left"].sum()),
        }
        _note_results(source, ["relations", "moves", "leaders", "leavers", "guilds"])
        return _shown(source, summary, tables, pseudonyms)


def player(
    player: str,
    *,
    world: str = "default",
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> dict[str, pd.DataFrame]:
    """A player's tables by name, from `summary` and `guilds` to `forecast`."""
    period = Period.parse(start, end)
    with reading(world) as source:
        player = _existing(source, "player", str(player), pseudonyms)
        tables = _tables(
            source, {"summary": "profiles.player", **_OF_A_PLAYER}, period, player=player
        )
        summary = tables.pop("summary").to_dict("records")[0]
        summary["last_active"] = _last_active(source, [player], period).iloc[0]
        _note_results(source, ["moves", "leaders", "leavers", "recommend"])
        return _shown(source, summary, tables, pseudonyms)


def _existing(world: World, kind: str, name: str, pseudonyms: bool) -> str:
    """The id that a name stands for, which with `pseudonyms` may be one of those."""
    if world.database.read(f"profiles.find_{kind}", world=world.name, id=name):
        return name
    ids = list(read_properties(world.database, world.name, [], of=kind))
    names = world.shown(pseudonyms).table(pd.DataFrame({kind: ids, "place": range(len(ids))}))
    known = {text: ids[place] for text, place in names.itertuples(index=False)}
    if name in known:
        return str(known[name])
    folded = {text.casefold(): text for text in known}
    near = get_close_matches(name.casefold(), folded, 5)
    near += [text for text in folded if name.casefold() in text and text not in near]
    advice = f"Did you mean {', '.join(repr(folded[text]) for text in near[:5])}?"
    if not near:
        advice = "Check --world." if ids else "It has none. Run `guildgraph load roster` first."
    raise NoDataError(f"World {world.name!r} has no {kind} {name!r}. {advice}")


def _tables(
    world: World, sources: Mapping[str, str], period: Period, **node: str
) -> dict[str, pd.DataFrame]:
    """Each source is a named query or a statement."""
    times = {"from": iso(period.start), "to": iso(period.end), "at": iso(period.end - 1)}
    given, named = {"activity": None, **times, **node}, named_queries()
    texts = {part: named[x].text if x in named else statement(x) for part, x in sources.items()}
    return {part: query(text, given, world=world.name) for part, text in texts.items()}


def _last_active(world: World, players: list[str], period: Period) -> "pd.Series[Any]":
    """The last UTC day of each, in their order."""
    seek = {"world": world.name, "players": players, "start": UNDATED + 1, "end": period.end}
    last = {
        player: at // DAY * DAY
        for player, at in world.database.read("profiles.last_active", **seek)
    }
    days = pd.DataFrame({"day": [last.get(player, FOREVER) for player in players]})
    return with_datetimes(days, "day")["day"]


def _note_results(world: World, kinds: list[str]) -> None:
    log.info(ACTIVE)
    stored = finished_results(world.database, world.name)
    if missing := [f"`{_COMMANDS[x]}`" for x in kinds if x not in stored]:
        log.info("There is more to show after %s.", listed(missing))
    if old := [f"`{_COMMANDS[x]}`" for x in kinds if stored.get(x)]:
        log.warning("The data has changed since the last %s.", listed(old))


def _shown(
    world: World, summary: Mapping[Any, Any], tables: dict[str, pd.DataFrame], pseudonyms: bool
) -> dict[str, pd.DataFrame]:
    shown = world.shown(pseudonyms)
    return {
        name: shown.table(x) for name, x in {"summary": pd.DataFrame([summary]), **tables}.items()
    }
