"""Printing results. Users' text stays text in a terminal."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from ..model.cells import as_json, as_text, plain_rows, write_csv
from .options import Format

if TYPE_CHECKING:
    import pandas as pd

ROWS = 20
"""Those that are printed for people, of a long table."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MAX_COLUMNS_FOR_ONE_ROW = 6


def show(
    frame: pd.DataFrame, output: Format | Callable[[pd.DataFrame], None] = Format.TABLE
) -> None:
    """Print one table to standard output, or hand it to the file that `--out` names."""
    if callable(output):
        output(frame)
        return
    if output is Format.CSV:
        write_csv(frame, sys.stdout)
        return
    names, rows = [str(name) for name in frame.columns], plain_rows(frame)
    if output is Format.JSON:
        records = (as_json(dict(zip(names, row, strict=True))) for row in rows)
        print("[" + ",\n ".join(records) + "]")
    elif len(rows) == 1 and len(names) > _MAX_COLUMNS_FOR_ONE_ROW:
        facts = [pair for pair in zip(names, rows[0], strict=True) if pair[1] is not None]
        _align([[printable(name), _for_terminal(value)] for name, value in facts], [False, False])
    elif names:
        numeric = [column.dtype.kind in "iuf" for _, column in frame.items()]
        _align([[_for_terminal(value) for value in row] for row in [names, *rows]], numeric)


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


def _align(rows: list[list[str]], right: list[bool]) -> None:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            (cell.rjust if to_right else cell.ljust)(width - cell_len(cell) + len(cell))
            for cell, width, to_right in zip(row, widths, right, strict=True)
        )
        print("  ".join(cells).rstrip())
