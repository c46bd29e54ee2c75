"""Defining the activities of `detect --together`."""

from collections.abc import Mapping

from ..cypher.combinations import set_parts
from ..cypher.jobs import world_job
from ..model.errors import UsageError
from .ingest.loading import check_name
from .reading.world import Names, World, listed


def check_together(together: Mapping[str, Names] | None) -> dict[str, list[str]]:
    """Each name with its parts, in order. Parts may be one text with commas."""
    checked = {}
    for name, given in (together or {}).items():
        parts = given.split(",") if isinstance(given, str) else listed(given)
        checked[name] = sorted({part.strip() for part in parts} - {""})
        check_name(name, "--together")
        if len(checked[name]) < 2:
            raise UsageError(
                f"--together needs two or more activities, as in {name}=raid,party, but it has "
                f"{', '.join(checked[name]) or 'none'}."
            )
    return checked


def define(world: World, together: Mapping[str, list[str]]) -> World:
    """Store those that are new or changed, and return the world as it then is."""
    changed = {}
    for name, parts in together.items():
        if name in world.activities:
            raise UsageError(f"{name!r} is a loaded activity. Give --together another name.")
        chosen = world.choose(parts)
        if nested := [each.name for each in chosen if each.parts]:
            raise UsageError(f"{nested[0]!r} is a combination itself. Give --together its parts.")
        if len({each.undated for each in chosen}) > 1:
            raise UsageError(
                f"--together cannot track dated and undated activities as one: {', '.join(parts)}."
            )
        if name not in world.combinations or tuple(chosen) != world.combinations[name].parts:
            changed[name] = parts
    if not changed:
        return world
    with world_job(world.database, world.name) as job:
        world.check_unchanged()
        for name, parts in changed.items():
            set_parts(job, name, parts)
    return World(world.database, world.name)
