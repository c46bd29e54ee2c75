"""How the stored communities change from window to window."""

from dataclasses import dataclass

from ...analytics.measures.events import lineage
from ...cypher.findings import replace_events
from ...cypher.runs import read_runs
from ...model.errors import NoDataError
from ...model.roles import columns
from ...model.tables import by_activity
from ..options import Options
from ..reading.dataset import Dataset
from ..reading.detections import read_histories
from ..reading.world import Names
from .analysis import Analysis, Computed


@dataclass(frozen=True, kw_only=True)
class EventOptions(Options):
    activities: Names = None


def _events(data: Dataset, options: EventOptions) -> Computed:
    """Other finished detections are covered too, so that all lineages are of one revision."""
    world = data.world
    histories = read_histories(data, options.activities)
    if all(len(each.windows) < 2 for each in histories.values()):
        raise NoDataError(
            "Events are changes between windows, and the latest detection has only one. "
            "Run `guildgraph detect` with a shorter --window first."
        )
    finished = {name for name, run in read_runs(world.database, world.name).items() if run.finished}
    if others := sorted(finished - histories.keys()):
        histories |= read_histories(data, others)
    found = {name: each.events for name, each in histories.items() if len(each.windows) > 1}
    links = {name: lineage(events) for name, events in found.items()}
    return {"events": by_activity(found), "lineage": by_activity(links)}


EVENTS = Analysis(
    name="events",
    command="analyze events",
    version=1,
    options=EventOptions,
    needs=[lambda data, options: data.world.choose(options.activities)],
    period=lambda data, _: data.world.extent,
    compute=_events,
    tables={
        "events": columns(
            activity="activity",
            time="at",
            text="event",
            community="community other",
            count="players_before players_after moved",
        ),
        "lineage": columns(
            activity="activity", community="earlier later", text="kind", time="at", count="players"
        ),
    },
    store=lambda writer, tables, _: replace_events(writer, tables["events"], tables["lineage"]),
    reads_detections=True,
)
