"""What becomes of bad rows: an error that lists the first few, or a file that keeps them all."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from ...model.errors import InputError
from .table import NESTED, BadRow, Table

SUFFIX = ".rejects.csv"
_LISTED = 5


def describe(table: Table, rows: Sequence[BadRow]) -> str:
    lines = [f"{table.name}, {table.unit} {row.line}: {row.reason}." for row in rows[:_LISTED]]
    if len(rows) > _LISTED:
        lines.append(f"At least {len(rows) - _LISTED:,} more rows are bad.")
    return "\n".join(lines)


class Rejects:
    """A CSV file of skipped rows. It is made when the first is saved."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.first: str | None = None
        """A description of the first rows saved."""

    def save(self, table: Table, rows: Sequence[BadRow]) -> None:
        try:
            with self.path.open("a" if self.first else "w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file)
                if not self.first:
                    writer.writerow(["file", "line", "reason", "row"])
                writer.writerows(
                    [_inert(table.name), row.line, _inert(row.reason), _inert(_joined(row.cells))]
                    for row in rows
                )
        except OSError as error:
            raise InputError(
                f"Cannot save the bad rows to {self.path}: {error.strerror}. "
                "Choose another file with --rejects."
            ) from None
        self.first = self.first or describe(table, rows)


def _joined(cells: Sequence[str]) -> str:
    if len(cells) == 1:
        return cells[0]
    line = io.StringIO()
    csv.writer(line).writerow(cell.removeprefix(NESTED) for cell in cells)
    return line.getvalue().removesuffix("\r\n")


def _inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    text = text.encode(errors="backslashreplace").decode()  # File names need not be UTF-8.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
