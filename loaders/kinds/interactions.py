"""Interactions: messages, trades and other dealings between two players."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.limits import INTERACTION_COUNT
from ...model.tables import INTERACTIONS
from ..files.options import ReadOptions
from ..files.rows import Rows, mask
from ..files.table import Table
from ..sorting import greatest, summed
from .columns import fields
from .kind import Kind
from .layout import KindLayout, refuse_overlooked_times, to_frame

_KEY = ("time", "source", "target")


class Dealings(KindLayout):
    fields = fields(("source", "target"), ("time", "count"))

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        places = super().places(table, options)
        refuse_overlooked_times(table, places, options)
        if "time" not in places:
            table.notes.append("no times, so the ties hold for all time")
        return places

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        time, source, target = rows.time("time"), rows.name("source"), rows.name("target")
        count = rows.number("count") if "count" in rows.places else np.ones(len(rows))
        rows.refuse(~(count > 0), rows.about("count", "is not above zero"))
        too_many = f"is over the limit of {INTERACTION_COUNT:,}"
        rows.refuse(count > INTERACTION_COUNT, rows.about("count", too_many))
        rows.drop(mask(pc.equal(source, target)), "self-interaction")
        origins = np.full(len(rows), origin, np.int32)
        return {"time": time, "source": source, "target": target, "count": count, "origin": origins}

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        """Repeats within a file add up. Between files they are an overlap: the largest wins."""
        within = summed(to_frame(rows), [*_KEY, "origin"], "count")
        overlap = within.pop("origin").nunique() > 1
        return greatest(within, _KEY, "count") if overlap else within


def _union(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Where loads overlap, the largest count wins."""
    return greatest(pd.concat([old, new]), _KEY, "count")


KIND = Kind(
    "interactions",
    INTERACTIONS,
    players=("source", "target"),
    key=_KEY,
    layouts={"rows": Dealings},
    union=_union,
    on_contradiction="The larger count holds.",
)
