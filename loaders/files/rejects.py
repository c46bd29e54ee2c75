"""What becomes of bad rows: an error that lists the first few, or a file that keeps them all."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from ...model.cells import for_spreadsheet
from ...model.errors import InputError, UsageError
from .options import ReadOptions
from .table import BadRow, Table

SUFFIX = ".rejects.csv"
_LISTED = 5


def _describe(table: Table, rows: Sequence[BadRow]) -> str:
    listed = [f"{table.describe(row.line)}: {row.reason}." for row in rows[:_LISTED]]
    more = len(rows) - _LISTED
    return "\n".join(listed) + (f" At least {more:,} more rows are bad." if more > 0 else "")


class Rejects:
    def __init__(self, options: ReadOptions, files: Sequence[Path]) -> None:
        stem = files[0].name.split(".")[0] if files else "frame"
        self.path = Path(options.rejects or stem + SUFFIX)
        self.first: str | None = None
        """A description of the first rows saved."""
        self._skip = options.skip_bad_rows
        if self.path.exists() and any(map(self.path.samefile, filter(Path.exists, files))):
            raise UsageError(f"{self.path} is being read. Give --rejects another file.")

    def take(self, table: Table, rows: Sequence[BadRow]) -> None:
        if not self._skip:
            raise InputError(
                f"{_describe(table, rows)} Nothing was loaded. "
                "--skip-bad-rows loads the rest and saves the bad rows."
            )
        try:
            mode = "a" if self.first else "w"  # File names need not be UTF-8.
            with self.path.open(mode, -1, "utf-8", "backslashreplace", newline="") as file:
                writer = csv.writer(file)
                if not self.first:
                    writer.writerow(["file", "line", "reason", "row"])
                for row in rows:
                    cells = (*table.place_of(row.line), row.reason, _csv_line(row.cells))
                    writer.writerow(for_spreadsheet(str(cell)) for cell in cells)
        except OSError as error:
            raise InputError(
                f"Cannot save the bad rows to {self.path}: {error.strerror}. "
                "Choose another file with --rejects."
            ) from None
        self.first = self.first or _describe(table, rows)


def _csv_line(cells: Sequence[str]) -> str:
    csv.writer(line := io.StringIO()).writerow(cells)
    return cells[0] if len(cells) == 1 else line.getvalue().removesuffix("\r\n")
