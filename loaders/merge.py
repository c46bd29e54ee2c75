"""Join the rows of a new load to those already kept, so that the order of loads does not matter.

Each merge is commutative, associative and idempotent, and returns rows in one canonical order.
The exceptions are undated roster rows and players' attributes, where the newer load wins.
`new` is a day of a `Trace`, which is canonical already.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..model.tables import PRESENCE, ROSTER, SESSION_LOG
from ..model.time import UNDATED


def merge_presence(stored: pd.DataFrame | None, new: pd.DataFrame) -> pd.DataFrame:
    return new if stored is None else distinct(pd.concat([stored, new]), list(PRESENCE))


def merge_sessions(stored: pd.DataFrame | None, new: pd.DataFrame) -> pd.DataFrame:
    return new if stored is None else distinct(pd.concat([stored, new]), list(SESSION_LOG))


def merge_interactions(stored: pd.DataFrame | None, new: pd.DataFrame) -> pd.DataFrame:
    """Where loads overlap, the largest count wins."""
    if stored is None:
        return new
    return greatest(pd.concat([stored, new]), ["time", "source", "target"], "count")


def merge_roster(stored: pd.DataFrame | None, new: pd.DataFrame) -> pd.DataFrame:
    if stored is None:
        return new
    restated = new.loc[new["time"] == UNDATED, "player"]
    stored = stored[(stored["time"] != UNDATED) | ~stored["player"].isin(restated)]
    return distinct(pd.concat([stored, new]), list(ROSTER))


def merge_players(stored: pd.DataFrame | None, new: pd.DataFrame) -> pd.DataFrame:
    """The new load replaces the attributes that it has, for the players that it names."""
    if stored is None:
        return new
    old, fresh = stored.set_index("player"), new.set_index("player")
    merged = old.reindex(old.index.union(fresh.index))
    for name, values in fresh.items():
        if name in old and len(others := old[name].drop(fresh.index, errors="ignore").dropna()):
            parts = [others, values.dropna()] if values.notna().any() else [others]
            numeric = all(map(pd.api.types.is_numeric_dtype, parts))
            values = pd.concat([part.astype("float64" if numeric else "str") for part in parts])
        merged[name] = values
    return narrowed(merged.sort_index().sort_index(axis="columns")).reset_index()


def narrowed(attributes: pd.DataFrame) -> pd.DataFrame:
    """Give each column the type that its values call for: Int64, float64 or text."""

    def kind(values: "pd.Series[float]") -> str:
        known = values.dropna()
        if len(known) and not pd.api.types.is_numeric_dtype(known):
            return "str"
        numbers = known.to_numpy(float)
        return "Int64" if np.all((numbers % 1 == 0) & (np.abs(numbers) < 2**53)) else "float64"

    return attributes.astype({name: kind(values) for name, values in attributes.items()})


def distinct(rows: pd.DataFrame, key: Sequence[str]) -> pd.DataFrame:
    """One row for each key, in the order of the keys."""
    _, first = np.unique(ranks(rows, key), return_index=True)
    return rows.take(first).reset_index(drop=True)


def greatest(rows: pd.DataFrame, key: Sequence[str], value: str) -> pd.DataFrame:
    """For each key, in order, the row with the greatest value."""
    order, starts = _runs(rows, key, value)
    return rows.take(order[np.roll(starts, -1)]).reset_index(drop=True)


def summed(rows: pd.DataFrame, key: Sequence[str], value: str) -> pd.DataFrame:
    """For each key, in order, the sum of its values. Adding them from least to greatest makes
    the rounding the same in any order of rows."""
    order, starts = _runs(rows, key, value)
    sums = np.add.reduceat(rows[value].to_numpy()[order], np.flatnonzero(starts))
    return rows.take(order[starts]).assign(**{value: sums}).reset_index(drop=True)


def _runs(
    rows: pd.DataFrame, key: Sequence[str], value: str
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The order of the rows by key and value, and where in that order each key starts."""
    keys = ranks(rows, key)
    order = np.lexsort([ranks(rows, [value]), keys])
    return order, np.diff(keys[order], prepend=-1) != 0


def ranks(rows: pd.DataFrame, columns: Sequence[str]) -> NDArray[np.int64]:
    """One integer a row that sorts as these columns do, missing values first. Sorting it is
    several times faster than comparing text."""
    rank, size = np.zeros(len(rows), np.int64), 1
    for column in columns:
        cells = pa.array(rows[column])
        if cells.null_count == len(cells):
            continue
        cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
        encoded = pc.dictionary_encode(cells)
        places = np.append(pc.rank(encoded.dictionary).to_numpy().astype(np.int64), 0)
        if size * len(places) >= 2**63:
            rank, size = np.unique(rank, return_inverse=True)[1], len(rows)
        rank = rank * len(places) + places[encoded.indices.fill_null(-1).to_numpy()]
        size *= len(places)
    return rank
