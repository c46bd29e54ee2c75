"""A table's values as plain values, text and CSV. Users' text stays text in a spreadsheet."""

from __future__ import annotations

import csv
import json
import re
from datetime import date, time
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)\s*[=+\-@]|[\t\r]")


def plain_rows(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    """With None for what is missing, and times in ISO 8601."""
    return list(zip(*(_plain(column) for _, column in frame.items()), strict=True))


def write_csv(frame: pd.DataFrame, file: TextIO) -> None:
    rows = [tuple(map(str, frame.columns)), *plain_rows(frame)]
    csv.writer(file, lineterminator="\n").writerows(map(for_spreadsheet, row) for row in rows)


def as_json(value: Any) -> str:
    return json.dumps(value, default=_jsonable, ensure_ascii=False)


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool | list | tuple | dict):
        return as_json(value)
    return str(value if isinstance(value, int | float) else _jsonable(value))


def _plain(column: pd.Series[Any]) -> list[Any]:
    values = column.astype(object).where(column.notna(), None).tolist()
    if column.dtype.kind == "M":
        spelled = {value: value and _jsonable(value) for value in set(values)}
        return [spelled[value] for value in values]
    return values


def _jsonable(value: Any) -> Any:
    if isinstance(value, date | time):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, bytes | bytearray):
        return f"({len(value)} bytes)"
    return value.tolist() if hasattr(value, "tolist") else str(value)


def for_spreadsheet(value: Any) -> str:
    """As text that a spreadsheet will not run as a formula."""
    is_formula = isinstance(value, str) and _FORMULA.match(value)
    return f"'{value}" if is_formula else as_text(value)
