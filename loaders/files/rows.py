"""Turn a batch's cells into ids, times and numbers, and note the rows that cannot be.

Logs repeat a few thousand values millions of times, so all work is done on a column's distinct
values and then spread over its rows.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...model.errors import InputError
from ...model.limits import FIELD_LENGTH
from ...model.time import UNDATED
from ..arrays import Floats, Ints, Mask, mask
from .header import FILE_DATE, LEFT_OUT, plain
from .table import LINES, BadRow, Batch, Table, column_text, indexable, is_blank
from .times import YEAR_LAST, TimeParser, find_order

NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
NO_NUMBER = r"(?i)^(|-|na|n/a|#n/a|nan|none|[(<\[]?null[)>\]]?|<na>)$"
_NULL_MARKS = ["\\N", "\\\\N"]
_NULL_WORDS = ["NULL", "null", "(null)", "(NULL)", "[NULL]", "<null>", "<NULL>"]
_NULL_WORDS += ["<NA>", "NaN", "NaT"]
"""These could be names, so they are null only in a format that has no null of its own."""

_ROUNDED = r"^-?\d([.,]\d+[eE]\+?|[eE]\+)\d\d?$|^\d{17,}\.0$"
_NO_NAMES = {
    r"^#(N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!)$": "is a spreadsheet's error",
    r"\n": "runs over two lines; is a quote misplaced?",
    r"\x1b": "has a terminal's colour codes; remove them with --sql",
    _ROUNDED: "has been rounded as a number; export ids as text",
}
_BRACKETED = r"^[\[{(].*[\]})]$"
_LIST = (
    r"^(\[\s*\]|\{\}"
    r"""|[\[{(]\s*[\[{]?['"].*['"].*[\]})]"""  # Python, JSON
    r"|[\[{][^\[\]{}]*,[^\[\]{}]*[\]}]"  # Postgres, Spark
    r"|\[ *\d+( +\d+)+\])$"  # NumPy
)
_SEPARATED = r"^\w+([;|,]\w+)+$|^\d+(,? \d+)+$"


@dataclass(frozen=True)
class Column:
    values: pa.Array
    """Each distinct cell's text, trimmed. Nulls are empty."""
    codes: NDArray[np.int32]
    """Each row's place among the values."""

    @classmethod
    def of(cls, cells: pa.Array, null_words: bool = False) -> "Column":
        encoded = pc.dictionary_encode(indexable(cells), null_encoding="encode")
        values = pc.utf8_trim_whitespace(column_text(encoded.dictionary))
        nulls = pc.is_in(values, pa.array(_NULL_MARKS + (_NULL_WORDS if null_words else [])))
        values = pc.if_else(nulls, "", values) if nulls.true_count else values
        return cls(values, encoded.indices.to_numpy())

    def matches(self, pattern: str) -> Mask:
        return mask(pc.match_substring_regex(self.values, pattern))


def with_date_joined(table: Table) -> Table:
    """Put a date before a `time` column that holds only times of day."""
    keys = [plain(name) for name in table.header]
    dates = [keys.index(name) for name in ("date", FILE_DATE) if name in keys]
    if not dates or "time" not in keys:
        return table
    date, time, first = dates[0], keys.index("time"), next(table.batches(), None)
    if first is None or not Column.of(first.columns[time][:10]).matches(r"^\d\d?:\d\d").any():
        return table

    def joined(batch: Batch) -> Batch:
        columns = list(batch.columns)
        parts = (pc.utf8_trim_whitespace(column_text(columns[at])) for at in (date, time))
        columns[time] = pc.binary_join_element_wise(*parts, " ")
        return replace(batch, columns=columns)

    table.notes.append(f"{keys[date]} and time are joined")
    header = [LEFT_OUT if at in dates else name for at, name in enumerate(table.header)]
    return replace(table, header=header, batches=lambda: map(joined, table.batches()))


class Rows:
    """One batch being cleaned. Each reader returns a value for every row, good or not."""

    def __init__(
        self, table: Table, batch: Batch, places: Mapping[str, int], times: TimeParser
    ) -> None:
        self.table, self.places, self._batch, self._times = table, places, batch, times
        self.kept = np.ones(len(batch.lines), bool)
        self.dropped = {"empty list": batch.empty_lists} if batch.empty_lists else {}
        self._columns: dict[str, Column] = {}
        self._refused: list[tuple[Ints, Callable[[int], str]]] = []
        if table.format != LINES:
            self._skip_blanks_and_headers()

    def __len__(self) -> int:
        return len(self.kept)

    def __getitem__(self, field: str) -> Column:
        if field not in self._columns:
            cells = self._batch.columns[self.places[field]]
            self._columns[field] = Column.of(cells, null_words=self.table.types is None)
        return self._columns[field]

    def _skip_blanks_and_headers(self) -> None:
        """Leave out blank rows, and the headers within files that were joined end to end."""
        blank, header = self.kept.copy(), self.kept.copy()
        own = len(self.table.header) - self.table.added
        for field, at in (place for place in self.places.items() if place[1] < own):
            if pa.types.is_nested(self._batch.columns[at].type):
                return
            for rows, text in ((blank, ""), (header, self.table.header[at])):
                if rows.any():
                    rows &= mask(pc.equal(self[field].values, text))[self[field].codes]
        empty = np.flatnonzero(blank)
        blank[empty] = [is_blank(cells[:own]) for cells in self._cells(empty)]
        self.kept &= ~blank
        self.drop(header, "repeated header")

    def drop(self, rows: Mask, reason: str) -> None:
        """Leave out valid rows that have no effect."""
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
            lines = self._batch.lines[rows].tolist()
            found += map(BadRow, lines, map(explain, rows.tolist()), self._cells(rows))
        return sorted(found, key=lambda bad: bad.line)

    def _cells(self, rows: Ints) -> list[tuple[str, ...]]:
        columns = (indexable(each).take(rows) for each in self._batch.columns if len(rows))
        return list(zip(*(column_text(each).to_pylist() for each in columns), strict=True))

    def text(self, field: str) -> pa.Array:
        """Free text. It is missing where the cell is empty or there is no such column."""
        if field not in self.places:
            return pa.nulls(len(self), pa.string())
        values = self._normalized(field)
        return pc.if_else(pc.equal(values, ""), None, values).take(self[field].codes)

    def _normalized(self, field: str) -> pa.Array:
        column = self[field]
        too_long = mask(pc.greater(pc.utf8_length(column.values), FIELD_LENGTH))
        self.refuse_values(field, too_long, f"is over the limit of {FIELD_LENGTH:,} characters")
        if pc.all(pc.string_is_ascii(column.values)).as_py() is not False:
            return column.values
        # The same accented name is one code point on Windows and two on a Mac.
        return pa.array([normalize("NFC", value) for value in column.values.to_pylist()])

    def name(self, field: str, required: bool = True) -> pa.Array:
        """An id or a name. Unless it is required, it may be empty."""
        column, values = self[field], self._normalized(field)
        if required:
            self.refuse_values(field, mask(pc.equal(values, "")), "is empty")
        if not column.matches(r"[.\n\x1b#,;|+\[{(]|E-|^\d+ \d").any():
            return values.take(column.codes)
        for pattern, reason in _NO_NAMES.items():
            self.refuse_values(field, column.matches(pattern), reason)
        self._report_lists(field)
        # A decimal type writes 7 as 7.000000000, and 0 as 0E-9.
        whole = r"^(?:(-?(?:0|[1-9]\d*))\.0+|(0)E-\d\d?)$"
        return pc.replace_substring_regex(values, whole, r"\1\2").take(column.codes)

    def _report_lists(self, field: str) -> None:
        column, name = self[field], self.table.header[self.places[field]]
        quoted = '"' + name.replace('"', '""') + '"'
        advice = "give each item a row with --sql, as in unnest"
        if column.matches(_LIST).any():
            reason = f"is the text of a list; {advice}(CAST({quoted} AS VARCHAR[]))"
            self.refuse_values(field, column.matches(_BRACKETED), reason)
        separated = column.matches(_SEPARATED)
        many = 3 * separated.sum() >= len(separated) and separated[column.codes][self.kept].any()
        if many and field not in ("zone", "activity"):
            mark = re.findall(r"\W+", column.values.filter(separated)[0].as_py())[0]
            says = f"{name!r} seems to hold lists; {advice}(string_split({quoted}, '{mark}'))"
            if self.table.format != "SQL":
                raise InputError(
                    f"{self.table.name}: {says}. If they are names, add --sql 'FROM input'."
                )
            self.table.warnings.append(says)

    def time(self, field: str, unless: Mask | bool = False) -> Ints:
        """`unless` marks the distinct values that need not be times."""
        if field not in self.places:
            return np.full(len(self), UNDATED, np.int64)
        column, table = self[field], self.table
        written = pc.ascii_is_decimal(column.values).false_count and not self._times.pattern
        if written and not table.date_order and column.matches(YEAR_LAST).any():
            dated = [at for name, at in self.places.items() if name in ("time", "start", "end")]
            every = ([Column.of(x.columns[at]).values for at in dated] for x in table.batches())
            table.date_order = find_order(table.name, map(pa.concat_arrays, every))
            table.notes.append(f"dates are {table.date_order}")
        seconds, problems = self._times.read(column.values, table.date_order)
        for reason, values in problems.items():
            self.refuse_values(field, values & ~np.asarray(unless), reason)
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
        unclear = "could have a decimal mark or a thousands separator; write 1234 or 1.2340"
        self.refuse_values(field, grouped & ((comma & ~by_comma) | (point & ~by_point)), unclear)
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
            shown = value if len(value) <= 60 else value[:57] + "..."
            return f"{field} {shown!r} {reason}" if value else f"{field} is empty"

        return explain
