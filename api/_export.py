"""Stored communities as a table, and a period as a graph for NetworkX or Gephi."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Unpack

import networkx as nx
import pandas as pd

from ..analytics.network.exchange import for_xml, to_networkx
from ..engine.analyses.core import CoreOptions, core_network
from ..engine.pseudonyms import id_mask
from ..engine.reading.dataset import dataset
from ..engine.reading.detections import read_histories
from ..engine.reading.world import Names
from ..engine.runner import asking
from ..model.errors import NoDataError, UsageError
from ..model.files import atomic_write
from ..model.roles import columns
from ..model.tables import by_activity, with_datetimes
from ..model.time import Moment, Period
from ._arguments import CoreScope

_COMMUNITIES = columns(activity="activity", player="player")
_WRITERS: dict[str, Callable[..., None]] = {".gexf": nx.write_gexf, ".graphml": nx.write_graphml}


def communities(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """A row for each player and window of the latest detection, of windows within the period."""
    period = Period.parse(start, end)
    with dataset(world) as data:
        found = {x: each.by_window(period) for x, each in read_histories(data, activities).items()}
        rows = id_mask(data.world, pseudonyms).table(by_activity(found), _COMMUNITIES)
    if rows.empty and period != Period():
        raise NoDataError(f"No detected window with players in it lies within {period}.")
    return with_datetimes(rows, "window_start", "window_end")


def graph(*, pseudonyms: bool = False, **scope: Unpack[CoreScope]) -> "nx.Graph[str]":
    """Who plays together in a period, as one undirected graph.

    Nodes are player ids with their `guild`, if they have one, and their `community` in this graph.
    That is its rank by size and no stored id; `community_name` names it. An edge's `weight` is in
    the graph's `unit`.
    """
    with asking(CoreOptions, **scope) as (data, options):
        return id_mask(data.world, pseudonyms).graph(to_networkx(core_network(data, options)))


def export_graph(
    out: str | os.PathLike[str], *, pseudonyms: bool = False, **scope: Unpack[CoreScope]
) -> Path:
    """Write `graph` to a file whose name ends in `.graphml` or `.gexf`."""
    path = Path(out)
    if path.suffix.lower() not in _WRITERS:
        raise UsageError(f"--out must end in .graphml or .gexf, but it is {path.name!r}.")
    found = for_xml(graph(pseudonyms=pseudonyms, **scope))
    with atomic_write(path) as part:
        _WRITERS[path.suffix.lower()](found, part)
    return path
