"""What every format is turned into: named columns, and batches of numbered rows."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError, LimitError
from ...model.limits import COLUMNS, NESTING
from ..arrays import Ints

BATCH_ROWS = 100_000
BATCH_CELLS = 1_000_000

LISTS = (list, tuple, np.ndarray)

LINES = "whole lines"
"""The format of a text file that is not split into columns."""

ITEM = "item"
"""The unit of a table with one record, whose rows are numbered once its lists are opened."""

Record = tuple[int, Sequence[str]]
"""A line number and the cells on that line."""


class UnrecognisedError(InputError):
    """The file lacks what was asked for. One that is wholly `unlike` it may be passed over."""

    def __init__(self, message: str = "", listed: str = "", unlike: bool = True) -> None:
        super().__init__(message)
        self.listed, self.unlike = listed, unlike


class RaggedError(UnrecognisedError):
    """The file may list one guild a line."""


class EmptyError(InputError):
    """The file holds no rows."""


def too_wide(source: str) -> LimitError:
    return LimitError(f"{source} has over {COLUMNS:,} columns, which is the limit.")


def too_deep(source: str) -> LimitError:
    return LimitError(f"{source} is nested over {NESTING} levels deep, which is the limit.")


@dataclass(frozen=True)
class BadRow:
    line: int
    reason: str
    cells: Sequence[str]


@dataclass(frozen=True)
class Batch:
    columns: Sequence[pa.Array]
    lines: Ints
    broken: Sequence[BadRow] = ()
    """Lines that could not even be split into the columns."""
    empty_lists: int = 0
    """Records that gave no row."""

    def __getitem__(self, rows: slice) -> "Batch":
        return Batch([each[rows] for each in self.columns], self.lines[rows], self.broken[rows])


@dataclass
class Table:
    name: str
    format: str
    header: Sequence[str]
    batches: Callable[[], Iterator[Batch]]
    """Reads from the start each time it is called."""
    unit: str = "line"
    types: Sequence[pa.DataType] | None = None
    """The columns' types, in a format that has types and so a null of its own."""
    date_order: str = ""
    """`day first` or `month first`, once it is known."""
    decimal_comma: bool = False
    """It may come from a place that writes 1.234,5."""
    locate: Callable[[int], tuple[str, int]] | None = None
    """The file and line of a numbered row, if the table spans several files."""
    added: int = 0
    """How many of the last columns come from the names of its file and folders."""
    notes: list[str] = field(default_factory=list)
    """What was assumed in reading it."""
    warnings: list[str] = field(default_factory=list)

    def place_of(self, line: int) -> tuple[str, int]:
        return self.locate(line) if self.locate else (self.name, line)

    def describe(self, line: int) -> str:
        """As in `april.csv, line 7`."""
        name, number = self.place_of(line)
        return f"{name}, {self.unit} {number}"


def with_first_cached(table: Table) -> Table:
    """The table, whose first batch is read once however often it is looked at."""
    unread = [table.batches()]
    first = list(islice(unread[0], 1))

    def batches() -> Iterator[Batch]:
        yield from first
        yield from unread.pop() if unread else islice(table.batches(), 1, None)

    return replace(table, batches=batches)


def batched(records: Iterable[Record | BadRow], header: Sequence[str]) -> Iterator[Batch]:
    """Records in batches. Blank ones are skipped, and those of another width are broken."""
    width = len(header)
    named = max((place + 1 for place, name in enumerate(header) if name), default=0)
    remaining = iter(records)
    while chunk := list(islice(remaining, min(BATCH_ROWS, BATCH_CELLS // width + 1))):
        lines, rows, broken = [], [], [each for each in chunk if isinstance(each, BadRow)]
        for line, cells in (each for each in chunk if not isinstance(each, BadRow)):
            if len(cells) == width or (len(cells) >= named and is_blank(cells[width:])):
                lines.append(line)
                rows.append(cells if len(cells) >= width else [*cells, *[""] * width])
            elif not is_blank(cells):
                reason = f"expected {width} fields but found {len(cells)}"
                broken.append(BadRow(line, reason, cells))
        columns = [pa.array([row[place] for row in rows], pa.string()) for place in range(width)]
        yield Batch(columns, np.array(lines, np.int64), broken)


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def cell_text(value: Any) -> str:
    """A cell of a spreadsheet, frame, graph or JSON object, as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float) and value.is_integer():
        # Past 2**53 digits are lost, and the exponent lets the check of ids see that.
        return str(int(value)) if abs(value) < 2**53 else f"{value:.15e}"
    if isinstance(value, pa.MonthDayNano) and not value.months:  # SQL's interval.
        value = timedelta(value.days, microseconds=value.nanoseconds // 1000)
    if isinstance(value, (dict, *LISTS)):
        return json.dumps(value, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if pd.isna(value):
        return ""
    if isinstance(value, Decimal):
        digits = f"{value:f}"
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    return cell_text(value.total_seconds()) if isinstance(value, timedelta) else str(value)


def column_text(values: pa.Array) -> pa.Array:
    """`cell_text` for a whole column of any type."""
    kind = values.type
    if pa.types.is_timestamp(kind) and kind.tz:
        values = values.cast(pa.timestamp(kind.unit, "UTC"))
    elif pa.types.is_floating(kind):
        return _float_text(values.cast(pa.float64()))
    elif not _is_primitive(kind):
        return pa.array(map(cell_text, values.to_pylist()), pa.string())
    return values.cast(pa.string()).fill_null("")


def _float_text(values: pa.Array) -> pa.Array:
    numbers = values.to_numpy(zero_copy_only=False)
    exact = np.abs(numbers) < 2**53
    whole = exact & (numbers == np.floor(numbers))
    integers = pa.array(np.where(whole, numbers, 0).astype(np.int64))
    text = pc.if_else(whole, integers.cast(pa.string()), values.cast(pa.string()))
    others = pa.array(map(cell_text, numbers[~exact].tolist()), pa.string())
    return pc.replace_with_mask(text, pa.array(~exact), others)


def _is_primitive(kind: pa.DataType) -> bool:
    """Whether Arrow can index and spell this type, as it cannot a list or a UUID."""
    text = kind in (pa.string(), pa.large_string())
    odd = pa.types.is_null(kind) or pa.types.is_duration(kind) or pa.types.is_interval(kind)
    return text or bool(pa.types.is_primitive(kind) and not odd)


def indexable(values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    elif pa.types.is_string_view(values.type):
        values = values.cast(pa.string())
    plain = _is_primitive(values.type) or pa.types.is_decimal(values.type)
    return values if plain else column_text(values)
