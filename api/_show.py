"""All that is known of one guild or player."""

import logging
from collections.abc import Callable

import pandas as pd

from ..engine.reading.names import Directory
from ..engine.reading.profiles import Profiles, Tables
from ..engine.reading.world import reading
from ..model.headlines import ACTIVE, STORED_BY
from ..model.time import Moment, Period
from ..model.words import listed

log = logging.getLogger("guildgraph")

_UNUSED = {"guild": {"recommend"}, "player": {"relations", "guilds"}}
"""Stored results that say nothing of such a node."""


def guild(
    guild: str,
    *,
    world: str = "default",
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> dict[str, pd.DataFrame]:
    """A guild's tables by name, from `summary` and `members` to `forecast`."""
    return _show("guild", Profiles.guild, str(guild), world, Period.parse(start, end), pseudonyms)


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
    return _show("player", Profiles.player, str(player), world, period, pseudonyms)


def _show(
    kind: str,
    read: Callable[[Profiles, str], Tables],
    name: str,
    world: str,
    period: Period,
    pseudonyms: bool,
) -> Tables:
    with reading(world) as source:
        profiles, shown = Profiles(source, period), source.shown(pseudonyms)
        if not profiles.exists(kind, name):
            name = Directory(source, kind, shown).find(name)
        tables, stored = read(profiles, name), profiles.stored()
    commands = {x: f"`{command}`" for x, command in STORED_BY.items() if x not in _UNUSED[kind]}
    log.info(ACTIVE)
    if missing := [command for x, command in commands.items() if x not in stored]:
        log.info("There is more to show after %s.", listed(missing))
    if outdated := [command for x, command in commands.items() if stored.get(x)]:
        log.warning("The data has changed since the last %s.", listed(outdated))
    return {part: shown.table(table) for part, table in tables.items()}
