"""What `detect` has stored."""

import logging

from ...analytics.measures.history import DetectionHistory
from ...cypher import runs
from ...cypher.worlds import Activity
from ...model.errors import BusyError, NoDataError
from ...model.time import FOREVER, UNDATED, iso
from .world import Names, World

log = logging.getLogger("guildgraph")


def read_histories(world: World, names: Names) -> dict[str, DetectionHistory]:
    """Of the named activities, or else of those with a detection."""
    chosen, detected = (
        world.choose(names, combined=True),
        runs.read_runs(world.database, world.name),
    )
    chosen = chosen if names else [each for each in chosen if each.name in detected] or chosen
    return {each.name: read_history(world, each) for each in chosen}


def read_history(world: World, activity: Activity) -> DetectionHistory:
    """The latest detection, which must have finished."""
    place = (world.database, world.name, activity.name)
    run, what = runs.read_run(*place), f"activity {activity.name!r} of world {world.name!r}"
    if run is None:
        raise NoDataError(f"There are no communities for {what}. Run `guildgraph detect` first.")
    if not run.finished:
        raise NoDataError(
            f"The detection of {what} has not finished. Wait for it, or run "
            "`guildgraph detect` again to finish it."
        )
    if run.outdated_from is not None:
        log.warning(
            "The communities of %s are outdated from %s by later loads. "
            "Run `guildgraph detect` to redo them.",
            what,
            iso(run.outdated_from),
        )
    stored = runs.read_windows(*place, UNDATED, FOREVER), runs.read_stays(*place)
    if runs.read_run(*place) != run:
        raise BusyError(f"A detection changed {what} while it was being read. Try again.")
    return DetectionHistory(run.options.method, *stored)
