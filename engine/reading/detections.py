"""What `detect` has stored."""

import logging

from ...analytics.measures.history import DetectionHistory
from ...cypher import runs
from ...cypher.worlds import Activity
from ...model.errors import BusyError, NoDataError
from ...model.time import FOREVER, UNDATED, iso
from .dataset import Dataset
from .world import Names

log = logging.getLogger("guildgraph")


def read_histories(data: Dataset, names: Names) -> dict[str, DetectionHistory]:
    """Of the named activities, or else of those with a detection."""
    chosen = data.world.choose(names, combined=True)
    detected = runs.read_runs(data.world.database, data.world.name)
    chosen = chosen if names else [each for each in chosen if each.name in detected] or chosen
    return {each.name: read_history(data, each) for each in chosen}


def read_history(data: Dataset, activity: Activity) -> DetectionHistory:
    """The latest detection, which must have finished."""
    world = data.world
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

    def read() -> DetectionHistory:
        stored = runs.read_windows(*place, UNDATED, FOREVER), runs.read_stays(*place)
        if runs.read_run(*place) != run:
            raise BusyError(f"A detection changed {what} while it was being read. Try again.")
        return DetectionHistory(run.options.method, *stored)

    return data.once(("detection", run.revision), read)
