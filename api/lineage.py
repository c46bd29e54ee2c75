"""The life cycles of stored communities."""

from collections.abc import Sequence

import pandas as pd

from ..analytics.measures.events import life_events, lineage
from ..cypher.jobs import activity_job
from ..cypher.lineage import replace_lineage
from ..model.errors import NoDataError
from ..model.tables import with_datetimes
from ..model.time import Moment, Period
from ._internal.world import History, World, reading


def events(
    *,
    world: str = "default",
    activities: str | Sequence[str] | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
) -> pd.DataFrame:
    """Communities that are born, grow, shrink, merge, split and end, in the latest detection.

    The events of the whole run are stored, replacing any from before. Those of the windows that
    end within the period are returned.
    """
    period = Period.parse(start, end)
    found = {}
    with reading(world) as source:
        chosen = source.choose(activities)
        if not activities:
            chosen = [activity for activity in chosen if source.run(activity)] or chosen
        for activity in chosen:
            with activity_job(source.database, world, activity.name) as job:
                # Read afresh under the lock, so that what is written matches what is stored.
                history = World(source.database, world).history(activity)
                if len(history.windows) > 1:
                    found[activity.name] = changes = events_in(history, Period())
                    replace_lineage(job, activity.name, changes, lineage(changes))
    if not found:
        raise NoDataError(
            "Events are changes between windows, and the latest detection has only one. "
            "Run `guildgraph detect` with a shorter --window first."
        )
    rows = pd.concat(found, names=["activity"]).reset_index(level="activity")
    return with_datetimes(_within(rows, period).reset_index(drop=True), "at")


def events_in(history: History, period: Period) -> pd.DataFrame:
    return _within(life_events(history.stays, history.windows["end"].iloc[0]), period)


def _within(rows: pd.DataFrame, period: Period) -> pd.DataFrame:
    return rows[rows["at"].between(period.start, period.end, inclusive="right")]
