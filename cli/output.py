"""Printing results. Users' text stays text in a terminal and in a spreadsheet."""

from __future__ import annotations

import csv
import json
import re
import sys
from collections.abc import Callable
from datetime import date, time
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from .options import Format

if TYPE_CHECKING:
    import pandas as pd

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)\s*[=+\-@]|[\t\r]")
_MAX_COLUMNS_FOR_ONE_ROW = 6


def show(
    frame: pd.DataFrame, output: Format | Callable[[pd.DataFrame], None] = Format.TABLE
) -> None:
    """Print one table to standard output, or hand it to the file that `--out` names."""
    if callable(output):
        output(frame)
        return
    names = [str(name) for name in frame.columns]
    rows = list(zip(*(_plain(column) for _, column in frame.items()), strict=True))
    if output is Format.JSON:
        records = (_json(dict(zip(names, row, strict=True))) for row in rows)
        print("[" + ",\n ".join(records) + "]")
    elif output is Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows(map(_for_spreadsheet, row) for row in [names, *rows])
    elif len(rows) == 1 and len(names) > _MAX_COLUMNS_FOR_ONE_ROW:
        facts = [pair for pair in zip(names, rows[0], strict=True) if pair[1] is not None]
        _align([[printable(name), _for_terminal(value)] for name, value in facts], [False, False])
    elif names:
        numeric = [column.dtype.kind in "iuf" for _, column in frame.items()]
        _align([[_for_terminal(value) for value in row] for row in [names, *rows]], numeric)


def say(text: str) -> None:
    """Print a sentence for people to standard output."""
    print(printable(text))


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot drive the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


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


def _json(value: Any) -> str:
    return json.dumps(value, default=_jsonable, ensure_ascii=False)


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool | list | tuple | dict):
        return _json(value)
    return str(value if isinstance(value, int | float) else _jsonable(value))


def _for_spreadsheet(value: Any) -> str:
    is_formula = isinstance(value, str) and _FORMULA.match(value)
    return f"'{value}" if is_formula else _text(value)


def _for_terminal(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    return printable(_text(value))


def _align(rows: list[list[str]], right: list[bool]) -> None:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            (cell.rjust if to_right else cell.ljust)(width - cell_len(cell) + len(cell))
            for cell, width, to_right in zip(row, widths, right, strict=True)
        )
        print("  ".join(cells).rstrip())
