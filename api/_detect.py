"""Finding communities, window by window."""

import logging
from collections.abc import Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..analytics.communities.options import DetectionOptions
from ..cypher import worlds
from ..engine.connection import connect
from ..engine.detection import Request, detect_activity, with_data
from ..engine.parallel import run_all
from ..engine.reading.world import Names, World, listed
from ..engine.together import check_together, define
from ..model.tables import with_datetimes
from ..model.time import DAY, Duration, Moment, Period, parse_duration

if TYPE_CHECKING:
    import networkx as nx

log = logging.getLogger("guildgraph")


def detect(
    *,
    world: Names = "default",
    activities: Names = None,
    together: Mapping[str, Names] | None = None,
    window: Duration = "7d",
    step: Duration | None = None,
    method: str = "propagation",
    resolution: float | None = None,
    max_size: int | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Find each activity's communities in every window, and store labels and history.

    `world` may be several, or None for all. `window` is a length or `all`; `step` is a day, or
    the window if that is shorter. With unchanged options the last run is continued, and only
    windows that new data outdates are redone. Returns a row for each world and activity, which
    describes the last window.

    `together` maps a name to activities that are detected as one. The name then works wherever an
    activity does.

    `resolution` is that of modularity: higher gives smaller communities. One with more players than
    `max_size` is divided into the groups inside it.
    """
    period = Period.parse(start, end)
    length, stride = window_lengths(window, step)
    options, requests = DetectionOptions(method, seed, resolution, max_size), []
    combinations = check_together(together)
    named = [*listed(activities), *combinations]
    database = connect()
    for name in dict.fromkeys(listed(world) or worlds.read_states(database) or ["default"]):
        source = define(World(database, name), combinations)
        requests += [
            (source, Request(database.settings, name, each.name, options, period, length, stride))
            for each in source.choose(named, combined=True)
        ]
    chosen = with_data(requests, named=bool(named))
    results = run_all("Detecting", detect_activity, chosen, jobs=jobs, scheduler=scheduler)
    rows, notices = zip(*results, strict=True)
    for notice in chain(*notices):
        log.warning(notice)
    summary = pd.DataFrame(rows)
    return with_datetimes(summary, "window_start", "window_end")


def window_lengths(window: Duration, step: Duration | None) -> tuple[int | None, int]:
    """The seconds in a window, if it is not `all`, and in a step."""
    length = None if window == "all" else parse_duration(window, "--window")
    return length, min(length or DAY, DAY) if step is None else parse_duration(step, "--step")


def find_communities(
    graph: "nx.Graph[Any]",
    *,
    method: str = "propagation",
    resolution: float | None = None,
    max_size: int | None = None,
    weight: str | None = "weight",
    seed: int = 0,
) -> pd.DataFrame:
    """A row of `player` and `community` for each node of any graph. It needs no database.

    `weight` names the edge attribute that says how strong a tie is. Direction is ignored, parallel
    edges add up, and a node without ties is a community of its own. The order in which nodes and
    edges were added does not change the result. Communities are numbered from 1 by size.
    """
    # Imported here because NetworkX takes a while to load, and `detect` does not need it.
    from ..analytics.network.exchange import graph_communities

    return graph_communities(graph, weight, DetectionOptions(method, seed, resolution, max_size))
