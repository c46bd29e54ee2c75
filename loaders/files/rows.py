"""Turn a batch's cells into ids, times and numbers, and note the rows that cannot be.

Traces repeat a few thousand values millions of times, so all work is done on a column's distinct
values and then spread over its rows.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...model.limits import FIELD_LENGTH
from ...model.tables import NO_GUILD
from ...model.time import UNDATED
from .table import NESTED, BadRow, Batch, Table, column_text, is_blank, workable
from .times import YEAR_LAST, Clock, Floats, Mask, find_order

NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_CELL_ERROR = r"^#(N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!)$"
NO_NUMBER = r"(?i)^(|-|na|n/a|#n/a|nan|null|none|\\N)$"


@dataclass(frozen=True)
class Column:
    values: pa.Array
    """Distinct text, trimmed."""
    codes: NDArray[np.int32]
    """Each row's place among the values."""

    @classmethod
    def of(cls, cells: pa.Array) -> "Column":
        encoded = pc.dictionary_encode(workable(cells), null_encoding="encode")
        values = pc.utf8_trim_whitespace(column_text(encoded.dictionary))
        return cls(values, encoded.indices.to_numpy())

    def matches(self, pattern: str) -> Mask:
        return mask(pc.match_substring_regex(self.values, pattern))


def mask(flags: pa.Array) -> Mask:
    return np.asarray(flags.to_numpy(zero_copy_only=False))


def _shown(value: str) -> str:
    value = value.removeprefix(NESTED)
    return repr(value if len(value) <= 60 else value[:57] + "...")


class TableClock:
    """A table's clock. It learns whether days or months come first when that first matters."""

    def __init__(self, table: Table, places: Mapping[str, int], clock: Clock) -> None:
        self.table = table
        self.places = [places[field] for field in ("time", "start", "end") if field in places]
        known = table.month_first and not clock.pattern
        self.clock = replace(clock, order="month first") if known else clock

    def for_column(self, column: Column) -> Clock:
        if self.clock.order or self.clock.pattern or not column.matches(YEAR_LAST).any():
            return self.clock
        order = find_order(self.table.name, self._all_times())
        self.table.notes.append(f"dates are {order}")
        self.clock = replace(self.clock, order=order)
        return self.clock

    def _all_times(self) -> Iterator[pa.Array]:
        for batch in self.table.batches():
            yield pa.concat_arrays([Column.of(batch.columns[at]).values for at in self.places])


class Rows:
    """One batch being cleaned. Each reader returns a value for every row, good or not."""

    def __init__(
        self, table: Table, batch: Batch, places: Mapping[str, int], clock: TableClock
    ) -> None:
        self.table = table
        self.places = places
        self.kept = np.ones(len(batch.lines), bool)
        self.dropped: dict[str, int] = {}
        self._batch = batch
        self._clock = clock
        self._columns = {field: Column.of(batch.columns[at]) for field, at in places.items()}
        self._refused: list[tuple[NDArray[np.intp], Callable[[int], str]]] = []
        self._skip_filler()

    def __len__(self) -> int:
        return len(self.kept)

    def __getitem__(self, field: str) -> Column:
        return self._columns[field]

    def _skip_filler(self) -> None:
        """Leave out blank rows, and the headers within files that were joined end to end."""
        blank, header = self.kept.copy(), self.kept.copy()
        for field, column in self._columns.items():
            for rows, text in ((blank, ""), (header, self.table.header[self.places[field]])):
                if rows.any():
                    rows &= mask(pc.equal(column.values, text))[column.codes]
        suspects = np.flatnonzero(blank)
        blank[suspects] = [is_blank(cells) for cells in self._cells(suspects)]
        self.kept &= ~blank
        self.drop(header, "repeated header")

    def drop(self, rows: Mask, reason: str) -> None:
        """Leave out rows that are sound but say nothing."""
        if count := int(np.count_nonzero(rows & self.kept)):
            self.dropped[reason] = count
            self.kept &= ~rows

    def refuse(self, rows: Mask, reason: str | Callable[[int], str]) -> None:
        if len(places := np.flatnonzero(rows & self.kept)):
            self._refused.append((places, reason if callable(reason) else lambda row: reason))
            self.kept[places] = False

    def refuse_values(self, field: str, values: Mask, reason: str) -> None:
        if values.any():
            self.refuse(values[self[field].codes], self.about(field, reason))

    def bad_rows(self) -> list[BadRow]:
        found = list(self._batch.broken)
        for rows, explain in self._refused:
            found += [
                BadRow(int(self._batch.lines[row]), explain(row), cells)
                for row, cells in zip(rows.tolist(), self._cells(rows), strict=True)
            ]
        return sorted(found, key=lambda bad: bad.line)

    def _cells(self, rows: NDArray[np.intp]) -> list[tuple[str, ...]]:
        if not len(rows):
            return []
        taken = (workable(column).take(rows) for column in self._batch.columns)
        columns = [column_text(column).to_pylist() for column in taken]
        return list(zip(*columns, strict=True))

    def text(self, field: str) -> pa.Array:
        """Free text. It is missing where the cell is empty or there is no such column."""
        if field not in self.places:
            return pa.nulls(len(self), pa.string())
        values = self._checked(field)
        return pc.if_else(pc.equal(values, ""), None, values).take(self[field].codes)

    def name(self, field: str) -> pa.Array:
        """An id or a name, which every row must have."""
        values = self._names(field)
        self.refuse_values(field, mask(pc.equal(values, "")), "is empty")
        return values.take(self[field].codes)

    def guild(self) -> pa.Array:
        if "guild" not in self.places:
            return pa.nulls(len(self), pa.string())
        values = self._names("guild")
        none = pc.is_in(values, pa.array(["-1", "\\N"]))
        for word in values.filter(self["guild"].matches("^(NULL|null|None|nan|NaN)$")).to_pylist():
            self.table.warnings.append(
                f"{word!r} is read as a guild's name; no guild is written as empty or -1"
            )
        return pc.if_else(none, NO_GUILD, values).take(self["guild"].codes)

    def _checked(self, field: str) -> pa.Array:
        column = self[field]
        too_long = mask(pc.greater(pc.utf8_length(column.values), FIELD_LENGTH))
        self.refuse_values(field, too_long, f"is over the limit of {FIELD_LENGTH:,} characters")
        self.refuse_values(field, mask(pc.starts_with(column.values, NESTED)), "is not one value")
        if pc.all(pc.string_is_ascii(column.values)).as_py() is not False:
            return column.values
        # The same accented name is one code point on Windows and two on a Mac.
        return pa.array([normalize("NFC", value) for value in column.values.to_pylist()])

    def _names(self, field: str) -> pa.Array:
        column, values = self[field], self._checked(field)
        if not column.matches(r"[.\n#]").any():
            return values
        self.refuse_values(field, column.matches(_CELL_ERROR), "is a spreadsheet's error")
        self.refuse_values(field, column.matches(r"\n"), "runs over two lines; is a quote astray?")
        self.refuse_values(
            field,
            column.matches(r"^\d\.\d+[eE]\+\d\d$"),
            "has been rounded as a number; export ids as text",
        )
        return pc.replace_substring_regex(values, r"^(-?(?:0|[1-9]\d*))\.0+$", r"\1")

    def time(self, field: str) -> NDArray[np.int64]:
        if field not in self.places:
            return np.full(len(self), UNDATED, np.int64)
        column = self[field]
        seconds, problems = self._clock.for_column(column).read(column.values)
        for reason, values in problems.items():
            self.refuse_values(field, values, reason)
        return seconds[column.codes]

    def number(self, field: str) -> Floats:
        """NaN where the cell is empty, or says so, or there is no such column."""
        if field not in self.places:
            return np.full(len(self), np.nan)
        column = self[field]
        # 1,234 and 1.234 have two readings, unless other values show which mark is decimal.
        grouped = column.matches(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$")
        comma, point = column.matches(r"^[-+]?\d+,\d+$"), column.matches(r"^[-+]?\d*\.\d+$")
        by_comma, by_point = (comma & ~grouped).any(), (point & ~grouped).any()
        by_point |= not (by_comma or self.table.decimal_comma)
        self.refuse_values(
            field,
            grouped & ((comma & ~by_comma) | (point & ~by_point)),
            "could have a decimal mark or a thousands separator; write it as 1234 or as 1.2340",
        )
        values = pc.replace_substring_regex(column.values, r"^([-+]?\d+),(\d+)$", r"\1.\2")
        numeric = pc.match_substring_regex(values, NUMBER)
        numbers: Floats = pc.if_else(numeric, values, "nan").cast(pa.float64()).to_numpy()
        unreadable = ~np.isfinite(numbers) & ~column.matches(NO_NUMBER)
        self.refuse_values(field, unreadable, "is not a number")
        return numbers[column.codes]

    def whole_number(self, field: str) -> pa.Array:
        numbers = self.number(field)
        whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 2**53)
        self.refuse(~whole & ~np.isnan(numbers), self.about(field, "is not a whole number"))
        return pa.array(np.where(whole, numbers, 0).astype(np.int64), mask=~whole)

    def about(self, field: str, reason: str) -> Callable[[int], str]:
        """A reason that quotes the row's value of a field."""

        def explain(row: int) -> str:
            value = self[field].values[self[field].codes[row]].as_py()
            return f"{field} {_shown(value)} {reason}" if value else f"{field} is empty"

        return explain

    def finish(self, columns: Mapping[str, Any]) -> pa.Table:
        """The good rows of these cleaned columns."""
        table = pa.table(columns)
        return table if self.kept.all() else table.filter(self.kept)
