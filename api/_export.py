"""Stored communities as a table, and a period as a graph for NetworkX or Gephi."""

import os
from pathlib import Path
from typing import Unpack

import networkx as nx
import pandas as pd

from ..analytics.network.exchange import for_xml, to_networkx
from ..engine.reading.scope import Scope, selecting
from ..engine.reading.world import Names, reading
from ..model.errors import NoDataError, UsageError
from ..model.tables import by_activity, with_datetimes
from ..model.time import Moment, Period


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
    with reading(world) as source:
        found = {x.name: source.history(x).by_window(period) for x in source.detected(activities)}
        rows = source.shown(pseudonyms).table(by_activity(found))
    if rows.empty and period != Period():
        raise NoDataError(f"No detected window with players in it lies within {period}.")
    return with_datetimes(rows, "window_start", "window_end")


def graph(**scope: Unpack[Scope]) -> "nx.Graph[str]":
    """Who plays together in a period, as one undirected graph.

    Nodes are player ids with their `guild`, if they have one, and their `community` in this graph.
    That is its rank by size and no stored id; `community_name` names it. An edge's `weight` is in
    the graph's `unit`.
    """
    with selecting(**scope) as selection:
        return selection.shown.graph(to_networkx(selection.network))


def export_graph(out: str | os.PathLike[str], **scope: Unpack[Scope]) -> Path:
    """Write `graph` to a file whose name ends in `.graphml` or `.gexf`."""
    path = Path(out)
    if path.suffix.lower() == ".gexf":
        nx.write_gexf(for_xml(graph(**scope)), path)
    elif path.suffix.lower() == ".graphml":
        nx.write_graphml(for_xml(graph(**scope)), path)
    else:
        raise UsageError(f"--out must end in .graphml or .gexf, but it is {path.name!r}.")
    return path
