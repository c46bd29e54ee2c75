"""A look at some of a table's rows, to find columns whose meaning would otherwise be lost."""

import re
import shlex
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from ..files.header import LEFT_OUT
from ..files.rows import Column
from ..files.synonyms import words_of
from ..files.table import Batch, Table
from ..files.times import looks_like_time

_COLUMNS = 300


class Sample:
    def __init__(self, table: Table, places: Mapping[str, int], rows: int = 600) -> None:
        """`rows` come from each end of the first batch, since it may be sorted by any column."""
        self.table, self.places = table, places
        batch = next(table.batches(), Batch([pa.nulls(0)] * len(table.header), np.zeros(0, int)))
        ends = [slice(rows), slice(max(rows, len(batch.lines) - rows), None)]
        columns = [pa.concat_arrays([cells[end] for end in ends]) for cells in batch.columns]
        self.batch = Batch(columns, np.concatenate([batch.lines[end] for end in ends]))

    def text(self, place: int, filled: bool = False) -> "pd.Series[str]":
        column = Column.of(self.batch.columns[place])
        cells = column.values.to_numpy(zero_copy_only=False)[column.codes]
        rows = np.flatnonzero(cells != "") if filled else np.arange(len(cells))
        return pd.Series(cells[rows], rows, object)

    @cached_property
    def spare(self) -> dict[str, "pd.Series[str]"]:
        """The filled cells of each column that no field uses, unless `--columns` left it out."""
        unused = [
            at
            for at, name in enumerate(self.table.header)
            if at not in self.places.values() and name not in ("", LEFT_OUT)
        ]
        columns = {self.table.header[at]: self.text(at, True) for at in unused[:_COLUMNS]}
        return {name: text for name, text in columns.items() if len(text)}

    def times(self) -> Iterator[str]:
        """The spare columns that hold times."""
        for name, values in self.spare.items():
            # Long ids pass for Unix times, but their names give them away.
            if not name.lower().endswith("id") and all(map(looks_like_time, values.unique()[:5])):
                yield name


def is_id(name: str) -> bool:
    return bool(re.search(r"(^|_)(id|uid|uuid|guid|key)$|\w{3}(?<![pr]a)id$", _snake_case(name)))


def named(name: str, words: str) -> bool:
    """Whether one of the words, or its plural, is in a column's name or the last part of a path."""
    listed = set(words.split())
    return any({word, word.removesuffix("s")} & listed for word in _snake_case(name).split("_"))


def _snake_case(name: str) -> str:
    return "_".join(words_of(name.rpartition(".")[2])) or "_"


def map_flag(field: str, column: str) -> str:
    return f"--map {shlex.quote(f'{field}={column}')}"
