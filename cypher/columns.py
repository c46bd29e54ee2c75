"""Frames to and from column lists, which cross the wire far faster than rows do."""

from collections.abc import Iterator

import neo4j
import pandas as pd

from ..model.tables import Shape, table

BATCH = 10_000
"""Relationships or nodes written in one transaction."""


def from_columns(shape: Shape, records: list[neo4j.Record]) -> pd.DataFrame:
    """The frame that a statement returned as one `collect()` a column."""
    (record,) = records
    return table(shape, {name: record[name] for name in shape})


def to_columns(frame: pd.DataFrame) -> dict[str, list[object]]:
    return {str(name): column.tolist() for name, column in frame.items()}


def batches(frame: pd.DataFrame) -> Iterator[dict[str, list[object]]]:
    for first in range(0, len(frame), BATCH):
        yield to_columns(frame.iloc[first : first + BATCH])
