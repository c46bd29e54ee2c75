"""Array types, runs of equal values, and rows in one canonical order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def mask(flags: pa.Array) -> Mask:
    return np.asarray(flags.to_numpy(zero_copy_only=False))


def changes(*columns: Ints) -> Mask:
    """Which entries differ from the one before in any column. The first always does."""
    differs = np.ones(len(columns[0]), bool)
    differs[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return differs


def cumcount(labels: Ints) -> Ints:
    """Count from zero within each run of equal labels."""
    position = np.arange(len(labels))
    position -= np.maximum.accumulate(position * changes(labels))
    return position


def hashed(rows: pd.DataFrame) -> NDArray[np.uint64]:
    return np.asarray(pd.util.hash_pandas_object(rows, index=False))


def distinct(rows: pd.DataFrame, key: Sequence[str] = ()) -> pd.DataFrame:
    """One row for each key, in the order of the keys. Without a key, every column counts."""
    _, first = np.unique(ranks(rows, key or list(rows.columns)), return_index=True)
    return rows.take(first).reset_index(drop=True)


def greatest(rows: pd.DataFrame, key: Sequence[str], value: str) -> pd.DataFrame:
    """For each key, in order, the row with the greatest value."""
    keys = ranks(rows, key)
    order = np.lexsort([-rows[value].to_numpy(), keys])
    return rows.take(order[changes(keys[order])]).reset_index(drop=True)


def summed(rows: pd.DataFrame, key: Sequence[str], value: str) -> pd.DataFrame:
    """For each key, in order, the sum of its values. Adding them from least to greatest makes
    the rounding the same in any order of rows."""
    keys = ranks(rows, key)
    order = np.lexsort([rows[value].to_numpy(), keys])
    starts = changes(keys[order])
    sums = np.add.reduceat(rows[value].to_numpy()[order], np.flatnonzero(starts))
    return rows.take(order[starts]).assign(**{value: sums}).reset_index(drop=True)


def ranks(rows: pd.DataFrame | pa.Table, columns: Sequence[str]) -> Ints:
    """One integer a row that sorts as these columns do, missing values first. Sorting it is
    several times faster than comparing text."""
    rank, size = np.zeros(len(rows), np.int64), 1
    for column in columns:
        cells = rows[column] if isinstance(rows, pa.Table) else pa.array(rows[column])
        if cells.null_count == len(cells):
            continue
        own = _places(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)
        if size * (width := int(own.max()) + 1) >= 2**63:
            rank, size = np.unique(rank, return_inverse=True)[1], len(rows)
        rank, size = rank * width + own, size * width
    return rank


def _places(cells: pa.Array) -> Ints:
    whole = cells.type == pa.int64() and not cells.null_count
    if whole and int((own := cells.to_numpy()).max()) - int(own.min()) < 2**31:
        return np.asarray(own - own.min())  # Times are many, and slow to rank.
    encoded = pc.dictionary_encode(cells)
    places = np.append(pc.rank(encoded.dictionary).to_numpy().astype(np.int64), 0)
    return np.asarray(places[encoded.indices.fill_null(-1).to_numpy()])
