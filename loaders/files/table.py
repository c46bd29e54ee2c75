"""What every format is turned into: named columns, and batches of numbered rows."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ...model.errors import InputError

BATCH_ROWS = 100_000
_BATCH_CELLS = 1_000_000

NESTED = "\0"
"""Starts the text of a cell that holds a list or an object, which no field accepts."""

Record = tuple[int, Sequence[str]]
"""A line number and the cells on that line."""


class UnrecognisedError(InputError):
    """Nothing in the file resembles the data asked for. In a folder it may be passed over."""


class EmptyError(InputError):
    """The file holds no rows."""


@dataclass(frozen=True)
class BadRow:
    line: int
    reason: str
    cells: Sequence[str]


@dataclass(frozen=True)
class Batch:
    columns: Sequence[pa.Array]
    lines: NDArray[np.int64]
    broken: Sequence[BadRow] = ()
    """Lines that could not even be split into the columns."""


@dataclass
class Table:
    name: str
    format: str
    header: Sequence[str]
    batches: Callable[[], Iterator[Batch]]
    """Reads from the start each time it is called."""
    unit: str = "line"
    month_first: bool = False
    """The layout is known to write the month before the day."""
    decimal_comma: bool = False
    """It may come from a place that writes 1.234,5."""
    locate: Callable[[int], tuple[str, int]] | None = None
    """The file and line of a numbered row, if the table spans several files."""
    notes: list[str] = field(default_factory=list)
    """What was assumed in reading it."""
    warnings: list[str] = field(default_factory=list)

    def place_of(self, row: BadRow) -> tuple[str, int]:
        return self.locate(row.line) if self.locate else (self.name, row.line)


def batched(records: Iterable[Record | BadRow], header: Sequence[str]) -> Iterator[Batch]:
    """Records in batches. Blank ones are skipped, and those of another width are broken."""
    width = len(header)
    named = max((place + 1 for place, name in enumerate(header) if name), default=0)
    remaining = iter(records)
    while chunk := list(islice(remaining, min(BATCH_ROWS, _BATCH_CELLS // width + 1))):
        lines, rows, broken = [], [], []
        for record in chunk:
            if isinstance(record, BadRow):
                broken.append(record)
                continue
            line, cells = record
            if len(cells) != width:
                if is_blank(cells):
                    continue
                if len(cells) < named or not is_blank(cells[width:]):
                    reason = f"expected {width} fields but found {len(cells)}"
                    broken.append(BadRow(line, reason, cells))
                    continue
                cells = [*cells, *[""] * width][:width]
            lines.append(line)
            rows.append(cells)
        columns = [pa.array([row[place] for row in rows], pa.string()) for place in range(width)]
        yield Batch(columns, np.array(lines, np.int64), broken)


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def cell_text(value: Any) -> str:
    """A cell of a spreadsheet, frame, graph or JSON object, as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | dict | np.ndarray):
        return NESTED + json.dumps(value, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if pd.isna(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        # Past 2**53 digits are lost, and the exponent lets the check of ids see that.
        return str(int(value)) if abs(value) < 2**53 else f"{value:.15e}"
    return str(value)


def column_text(values: pa.Array) -> pa.Array:
    """`cell_text` for a whole column of any type."""
    kind = values.type
    if pa.types.is_timestamp(kind) and kind.tz:
        values = values.cast(pa.timestamp(kind.unit, "UTC"))
    elif not _is_plain(kind) or pa.types.is_floating(kind):
        return pa.array(map(cell_text, values.to_pylist()), pa.string())
    return values.cast(pa.string()).fill_null("")


def _is_plain(kind: pa.DataType) -> bool:
    """Whether Arrow can index and spell this type, as it cannot a list or a UUID."""
    text = kind in (pa.string(), pa.large_string())
    return text or bool(pa.types.is_primitive(kind) and not pa.types.is_null(kind))


def indexable(values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    elif pa.types.is_string_view(values.type):
        values = values.cast(pa.string())
    return values if _is_plain(values.type) else column_text(values)
