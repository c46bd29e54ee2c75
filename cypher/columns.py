"""Frames to and from column lists, which cross the wire far faster than rows do."""

from collections.abc import Iterator, Mapping
from typing import Any

import neo4j
import pandas as pd
from numpy.typing import NDArray

from ..model.tables import Shape, table

Columns = Mapping[str, NDArray[Any]]
"""A table where a frame would cost more than the work on it."""

BATCH = 10_000
"""Relationships or nodes written in one transaction."""


def from_columns(shape: Shape, records: list[neo4j.Record]) -> pd.DataFrame:
    """The frame that a statement returned as one `collect()` a column."""
    (record,) = records
    return table(shape, {name: record[name] for name in shape})


def batches(frame: pd.DataFrame) -> Iterator[dict[str, list[object]]]:
    for first in range(0, len(frame), BATCH):
        rows = frame.iloc[first : first + BATCH]
        yield {str(name): column.tolist() for name, column in rows.items()}
