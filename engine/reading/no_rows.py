"""Why a named query gave no rows."""

from collections.abc import Mapping
from typing import Any

from ...cypher import kept, worlds
from ...cypher.named import NamedQuery
from ...model.errors import NoDataError
from ...model.time import Period
from ..pseudonyms import IdMask
from ..staleness import made_by, statuses
from .names import Directory
from .world import World


def why_no_rows(world: World, query: NamedQuery, given: Mapping[str, Any], mask: IdMask) -> str:
    """The first that holds: a name is unknown, what it reads is not there, or nothing matches."""
    try:
        for kind in ("guild", "player"):
            name = given.get(kind)
            if name is not None and name not in (known := Directory(world, kind, mask)):
                known.find(name)
        if given.get("activity") is not None:
            world.choose(given["activity"])
    except NoDataError as error:
        return str(error)
    stored = list(statuses(world, made_by(query.needs or "")).values())
    if stored and all(each.state == "unavailable" for each in stored):
        return f"The data cannot support it. {stored[0].reason}"
    if any(each.state == "missing" for each in stored) or not _is_loaded(world, query.needs):
        return f"It needs `{query.needs}`."
    period = Period.parse(given.get("from"), given.get("to") or given.get("at"))
    if world.is_dated and not period.clip(world.extent).seconds:
        return f"The data runs from {world.extent}."
    return "What it reads is there, and nothing in it matches."


def _is_loaded(world: World, needs: str | None) -> bool:
    source = (needs or "").removeprefix("guildgraph load ")
    if source == "interactions":
        return any(each.has_interactions or each.has_links for each in world.activities.values())
    stream = {"presence": kept.PRESENCE, "sessions": kept.SESSIONS}.get(source)
    return not stream or worlds.read_extent(world.database, world.name, stream) is not None
