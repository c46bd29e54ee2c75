"""Finding communities, window by window."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from ..analytics.communities.options import DetectionOptions
from ..cypher import worlds
from ..engine.connection import connect
from ..engine.detection import detect_all, plan
from ..engine.options import DetectOptions
from ..engine.reading.world import Names, World, listed
from ..engine.together import check_together, define
from ..model.time import Moment
from ._arguments import Detection, Tracking

if TYPE_CHECKING:
    import networkx as nx


def detect(
    *,
    world: Names = "default",
    activities: Names = None,
    together: Mapping[str, Names] | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
    defaults: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **tracking: Unpack[Tracking],
) -> pd.DataFrame:
    """Find each activity's communities in every window, and store labels and history.

    `world` may be several, or None for all. Options that are left out stay as in the activity's
    last run, unless `defaults` is set. With unchanged options that run is continued, and only
    windows that new data outdates are redone. Returns a row for each world and activity, which
    describes the last window.

    `together` maps a name to activities that are detected as one. The name then works wherever an
    activity does.
    """
    given: dict[str, Any] = {**tracking} if start is None else {**tracking, "start": start}
    DetectOptions(**given).period(end)
    combinations, database = check_together(together), connect(writes=True)
    names = dict.fromkeys(listed(world) or worlds.read_states(database) or ["default"])
    sources = [define(World(database, name), combinations) for name in names]
    requests = plan(sources, [*listed(activities), *combinations], given, end, defaults=defaults)
    return detect_all(requests, jobs=jobs, scheduler=scheduler)


def find_communities(
    graph: "nx.Graph[Any]",
    *,
    weight: str | None = "weight",
    **detection: Unpack[Detection],
) -> pd.DataFrame:
    """A row of `player` and `community` for each node of any graph. It needs no database.

    `weight` names the edge attribute that says how strong a tie is. Direction is ignored, parallel
    edges add up, and a node without ties is a community of its own. The order in which nodes and
    edges were added does not change the result. Communities are numbered from 1 by size.
    """
    # Imported here because NetworkX takes a while to load, and `detect` does not need it.
    from ..analytics.network.exchange import graph_communities

    return graph_communities(graph, weight, DetectionOptions(**detection))
