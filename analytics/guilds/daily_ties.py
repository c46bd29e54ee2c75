"""A layer's ties, day by day."""

import numpy as np
import pandas as pd

from ...model.tables import Shape, stack, table
from ...model.time import DAY, UNDATED, Period
from ..network.adjacency import owners
from ..network.network import Layer

DAILY_TIES: Shape = {"day": "int64", "source": "int32", "target": "int32", "weight": "float64"}


def daily_ties(layer: Layer, period: Period) -> pd.DataFrame:
    """Time together has a row each way. Undated ties are in every period, on day `UNDATED`."""
    parts = [(UNDATED, layer)]
    if layer.times.any():
        layer = layer.during(period)
        days = np.unique(layer.times // DAY * DAY).tolist()
        parts = [(day, layer.during(Period(day, day + DAY))) for day in days]
    graphs = ((day, part.outgoing) for day, part in parts)
    columns = (
        {"day": day, "source": owners(graph), "target": graph.indices, "weight": graph.data}
        for day, graph in graphs
    )
    return stack(DAILY_TIES, (table(DAILY_TIES, each) for each in columns))
