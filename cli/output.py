"""Printing results. Users' text stays text in a terminal."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from ..model.cells import as_json, as_text, plain_rows, write_csv

if TYPE_CHECKING:
    import pandas as pd

ROWS = 20
"""Those that are printed for people, of a long table."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MAX_COLUMNS_FOR_ONE_ROW = 6


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def show(
    frame: pd.DataFrame, output: Format | Callable[[pd.DataFrame], None] = Format.TABLE
) -> None:
    """Print one table to standard output, or hand it to the file that `--out` names."""
    if callable(output):
        output(frame)
    elif output is Format.CSV:
        write_csv(frame, sys.stdout)
    elif output is Format.JSON:
        names = [str(name) for name in frame.columns]
        records = (as_json(dict(zip(names, row, strict=True))) for row in plain_rows(frame))
        print("[" + ",\n ".join(records) + "]")
    elif len(frame) == 1 and frame.shape[1] > _MAX_COLUMNS_FOR_ONE_ROW:
        facts = zip(frame.columns, *plain_rows(frame), strict=True)
        _align([pair for pair in facts if pair[1] is not None], [False, False])
    elif frame.shape[1]:
        numeric = [column.dtype.kind in "iuf" for _, column in frame.items()]
        _align([tuple(frame.columns), *plain_rows(frame)], numeric)


def say(text: str) -> None:
    """Print a sentence for people to standard output."""
    print(printable(text))


def say_if_cut(rows: int, shown: int = ROWS, flag: str = "--format csv") -> None:
    """End a table for people."""
    if rows > shown:
        say(f"... of {rows:,}. With {flag}, all are listed.")
    say("")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot drive the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _for_terminal(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    return printable(as_text(value))


def _align(values: list[tuple[Any, ...]], right: list[bool]) -> None:
    rows = [[_for_terminal(value) for value in row] for row in values]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            (cell.rjust if to_right else cell.ljust)(width - cell_len(cell) + len(cell))
            for cell, width, to_right in zip(row, widths, right, strict=True)
        )
        print("  ".join(cells).rstrip())
