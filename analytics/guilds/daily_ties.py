"""A layer's ties, day by day."""

import numpy as np
import pandas as pd

from ...model.tables import Shape, table
from ...model.time import UNDATED, Period
from ..network.adjacency import owners
from ..network.network import Layer

DAILY_TIES: Shape = {"day": "int64", "source": "int32", "target": "int32", "weight": "float64"}


def daily_ties(layer: Layer, period: Period) -> pd.DataFrame:
    """Time together has a row each way. Undated ties are in every period, on day `UNDATED`."""
    parts = [*layer.during(period).days()] if layer.times.any() else [(UNDATED, layer)]
    if not parts:
        return table(DAILY_TIES)
    graphs = [part.outgoing for _, part in parts]
    columns = {
        "day": np.repeat([day for day, _ in parts], [graph.nnz for graph in graphs]),
        "source": np.concatenate([owners(graph) for graph in graphs]),
        "target": np.concatenate([graph.indices for graph in graphs]),
        "weight": np.concatenate([graph.data for graph in graphs]),
    }
    return table(DAILY_TIES, columns)
