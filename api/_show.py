"""All that is known of one guild or player."""

import logging

import pandas as pd

from ..engine.pseudonyms import id_mask
from ..engine.reading.names import Directory
from ..engine.reading.profiles import Profiles, Tables
from ..engine.reading.world import reading
from ..engine.staleness import statuses, warn_if_stale
from ..model.headlines import ACTIVE
from ..model.time import Moment, Period
from ..model.words import listed

log = logging.getLogger("guildgraph")

_READ = ("communities", "teams", "moves", "leaders", "leavers")
_RESULTS = {"guild": (*_READ, "relations", "guilds"), "player": (*_READ, "recommend")}
"""The stored results that say something of such a node."""


def guild(
    guild: str,
    *,
    world: str = "default",
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> dict[str, pd.DataFrame]:
    """A guild's tables by name, from `summary` and `members` to `forecast`."""
    return _show("guild", str(guild), world, Period.parse(start, end), pseudonyms)


def player(
    player: str,
    *,
    world: str = "default",
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> dict[str, pd.DataFrame]:
    """A player's tables by name, from `summary` and `guilds` to `forecast`."""
    return _show("player", str(player), world, Period.parse(start, end), pseudonyms)


def _show(kind: str, name: str, world: str, period: Period, pseudonyms: bool) -> Tables:
    with reading(world) as source:
        mask = id_mask(source, pseudonyms)
        profiles = Profiles(source, period, mask)
        if not profiles.exists(kind, name):
            name = Directory(source, kind, mask).find(name)
        tables = profiles.guild(name) if kind == "guild" else profiles.player(name)
        stored = statuses(source, _RESULTS[kind])
    log.info(ACTIVE)
    if missing := [each.result for each in stored.values() if each.state == "missing"]:
        log.info("`guildgraph update` adds what the data supports of %s.", listed(missing))
    warn_if_stale(stored)
    return tables
