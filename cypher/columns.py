"""Frames to and from column lists, which cross the wire far faster than rows do.

Reads and writes are cut into pieces, since a server limits the memory of each transaction.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import neo4j
import pandas as pd
from numpy.typing import NDArray

from ..model.tables import Shape, table
from .database import Database

Columns = Mapping[str, NDArray[Any]]
"""A table where a frame would cost more than the work on it."""

BATCH = 10_000
"""Relationships or nodes written in one transaction."""

PAGE = 100_000
"""Rows read in one transaction."""


def pages(
    database: Database, name: str, /, *, by: str, first: Any, limit: int = 0, **parameters: Any
) -> Iterator[neo4j.Record]:
    """The result of a statement that returns one `collect()` a column, a page at a time.

    The statement starts at the value `$first` of its column `by`, has an index give its rows in
    that order, and applies `$skip` and `$limit`.
    """
    skip, limit = 0, limit or PAGE
    while True:
        (page,) = database.read(name, first=first, skip=skip, limit=limit, **parameters)
        yield page
        keys = page[by]
        if len(keys) < limit:
            return
        skip = keys.count(keys[-1]) + (skip if keys[-1] == first else 0)
        first = keys[-1]


def read_table(database: Database, name: str, shape: Shape, /, **paging: Any) -> pd.DataFrame:
    """All `pages` as one frame."""
    frames = [table(shape, dict(page)) for page in pages(database, name, **paging)]
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)


def batches(frame: pd.DataFrame) -> Iterator[dict[str, list[object]]]:
    for first in range(0, len(frame), BATCH):
        rows = frame.iloc[first : first + BATCH]
        yield {str(name): column.tolist() for name, column in rows.items()}
