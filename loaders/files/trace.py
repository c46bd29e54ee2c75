"""Read and check every source of one kind, then hand the clean rows on a day at a time."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ...model.errors import InputError
from ...model.progress import task
from ...model.time import UNDATED, Period
from .exports import MARKER, date_in_name, with_partition
from .formats import frame_table, open_tables
from .header import LEFT_OUT, Fields, check_mapping, match, quoted, require
from .nested import flattened
from .options import ReadOptions, Source
from .rejects import Rejects
from .rows import Rows, TableTimes, with_date_joined
from .sources import Input, list_inputs, reading_errors
from .spool import Spool
from .sql import Query
from .table import EmptyError, Table, UnrecognisedError, with_first_kept
from .text import check_encoding, suffix
from .times import TimeParser, check_time_format, parse_timezone
from .wowah import wowah_table

Times = NDArray[np.int64]

_RESULT = "The result of --sql"
_LISTED = 5


class Layout(ABC):
    """How the rows of one kind of data lie in a file."""

    fields: Fields
    dated_by_name = False
    """Rows without a time take the date in their file's name."""

    def open(self, path: Path, options: ReadOptions) -> list[Table]:
        return open_tables(path, self.fields, options)

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        """The column that holds each field."""
        return require(table.name, table.header, self.fields, options.mapping)

    @abstractmethod
    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        """The batch's cleaned columns. `origin` numbers its table, or that table's export."""

    def span(self, rows: pa.Table) -> tuple[Times, Times]:
        """The first and last second of each row. It is filed under the last."""
        dated = "time" in rows.column_names
        times = rows["time"].to_numpy() if dated else np.full(len(rows), UNDATED)
        return times, times

    def store(self, spool: Spool, rows: pa.Table, last: Times) -> None:
        spool.add(rows, last)

    def check(self, spool: Spool, names: Sequence[str]) -> None:  # noqa: B027
        """Refuse what is wrong with the rows taken together. `names` are those of the origins."""

    @abstractmethod
    def combine(self, rows: pa.Table) -> pd.DataFrame:
        """One day's rows from all sources, without overlap and in canonical order."""


@dataclass(frozen=True)
class FileReading:
    """How one file, sheet or frame was understood."""

    name: str
    format: str
    columns: Mapping[str, str]
    """Our name for each column that is used, to the file's."""
    ignored: Sequence[str]
    rows: int
    notes: list[str]
    """The period found, and what was assumed in reading it."""


@dataclass(frozen=True)
class Extreme:
    """The earliest or the latest row."""

    time: int
    place: str
    """As in `april.csv, line 7`."""


class Trace:
    """Clean rows, and an account of how they were read."""

    def __init__(self, layout: Layout, spool: Spool) -> None:
        self._layout = layout
        self._spool = spool
        self.rows_kept = 0
        """Good rows. Those that repeat or overlap count here, and are combined in `days`."""
        self.dropped: Counter[str] = Counter()
        self.rejects: Path | None = None
        self.bad_rows: str | None = None
        """The first few, described."""
        self.earliest: Extreme | None = None
        self.latest: Extreme | None = None
        self.files: list[FileReading] = []
        self.warnings: list[str] = []
        """What the user should hear even without asking, such as files that were passed over."""

    @property
    def rows_read(self) -> int:
        return self.rows_kept + self.dropped.total()

    @property
    def period(self) -> Period | None:
        if self.earliest and self.latest:
            return Period(self.earliest.time, self.latest.time + 1)
        return None

    def days(self) -> Iterator[tuple[int, pd.DataFrame]]:
        """Each UTC day's start and rows, ascending. Undated rows come under `UNDATED`."""
        for day, rows in self._spool:
            if len(frame := self._layout.combine(rows)):
                yield day, frame


@contextmanager
def read(
    layout: Layout, sources: Source | Sequence[Source], options: ReadOptions
) -> Iterator[Trace]:
    with closing(Spool()) as spool:
        trace = Trace(layout, spool)
        reader = _Reader(layout, options, trace, spool)
        reader.read_all(*list_inputs(sources, options))
        layout.check(spool, [name for _, name in reader.origins.values()])
        yield trace


class _Reader:
    """Fills a trace and its spool."""

    def __init__(self, layout: Layout, options: ReadOptions, trace: Trace, spool: Spool) -> None:
        check_encoding(options.encoding)
        check_time_format(options.time_format)
        check_mapping(layout.fields, options.mapping)
        self.layout, self.options, self.trace, self.spool = layout, options, trace, spool
        self.parser = TimeParser(parse_timezone(options.timezone), options.time_format)
        sql, zone = options.sql, self.parser.zone
        self.query = None if sql is None else Query(sql, zone, not options.time_format)
        self.origins: dict[object, tuple[int, str]] = {}
        """The number and name of each export, and of each table that is not a part of one."""

    def read_all(self, inputs: Sequence[Input], left_out: Mapping[Path, str]) -> None:
        trace, files = self.trace, [path for each in inputs for path in each.files]
        self.rejects = Rejects(self.options, files)
        self.parts: Counter[Path | None] = Counter(each.export for each in inputs if each.export)
        passed_over: dict[InputError, Input] = {}
        with task("Reading", len(inputs) if len(inputs) > 1 else None) as advance:
            for each in inputs:
                try:
                    with reading_errors(each.name):
                        self._read_input(each)
                except (EmptyError, UnrecognisedError) as error:
                    if not self._may_pass_over(each, error):
                        raise
                    passed_over[error] = each
                advance(1)
        if len(passed_over) == len(inputs):
            raise next(iter(passed_over))
        if self.query:
            with reading_errors(_RESULT):
                self._read_result(self.query, set(map(self._date, inputs)))
        trace.bad_rows = self.rejects.first
        if trace.bad_rows and not trace.rows_kept:
            raise InputError(f"{trace.bad_rows} No row is good, so nothing was loaded.")
        trace.rejects = self.rejects.path if trace.bad_rows else None
        if (more := len(trace.warnings) - _LISTED) > 0:
            trace.warnings[_LISTED:] = [f"There are {more:,} more such warnings."]
        self._name_what_is_left_out(passed_over, left_out)

    def _may_pass_over(self, each: Input, error: InputError) -> bool:
        if isinstance(error, UnrecognisedError):
            return error.unlike and each.in_folder and suffix(Path(each.name)) in (".txt", ".json")
        return each.in_folder or self.options.skip_bad_rows or self.parts[each.export] > 1

    def _name_what_is_left_out(
        self, passed_over: Mapping[InputError, Input], left_out: Mapping[Path, str]
    ) -> None:
        blank = [path.name for path, what in left_out.items() if what == MARKER]
        for error, each in passed_over.items():
            if isinstance(error, EmptyError) and self.parts[each.export] > 1:
                blank.append(Path(each.name).name)
            else:
                self.trace.warnings.append(f"Passed over: {error}")
        for what in sorted(set(left_out.values()) - {MARKER}):
            paths = ", ".join(str(path) for path in left_out if left_out[path] == what)
            self.trace.warnings.append(f"Passed over, as {what}: {paths}.")
        if blank:
            self.trace.files[0].notes.insert(0, f"left out, as they hold no rows: {quoted(blank)}")

    def _date(self, each: Input) -> str | None:
        wanted = self.layout.dated_by_name and "time" not in self.options.mapping
        return date_in_name(each.content) if wanted and isinstance(each.content, Path) else None

    def _dated(self, table: Table, date: str | None) -> Table:
        columns = {"date": date} if date else {}
        return with_partition(table, columns, self.layout.fields, self.options.mapping)

    def _open(self, each: Input) -> list[Table]:
        options = replace(self.options, partition=each.partition)
        if isinstance(each.content, Path):
            return self.layout.open(each.content, options)
        if isinstance(each.content, list):
            return [wowah_table(each.name, each.content, options.encoding)]
        return [frame_table(each.content, each.name, options)]

    def _read_input(self, each: Input) -> None:
        fields, mapping, rows = self.layout.fields, self.options.mapping, 0
        for table in self._open(each):
            if self.query:
                table = with_partition(table, each.partition, None, mapping)
                rows += self._add_to_query(self.query, table, each)
                continue
            table = flattened(table, fields, mapping, each.partition)
            table = with_partition(table, each.partition, fields, mapping)
            if (parts := self.parts[each.export]) > 1:
                table.notes.append(f"one of {parts:,} parts of an export, which add up")
            table = self._dated(table, self._date(each))
            rows += self._read_table(table, each.export if parts > 1 else None)
        if not rows:
            raise EmptyError(f"{each.name} has no rows.")

    def _add_to_query(self, query: Query, table: Table, each: Input) -> int:
        places, count = query.places(table), 0
        date = date_in_name(each.content) if isinstance(each.content, Path) else None
        for batch in table.batches():
            rows = Rows(table, batch, places, TableTimes(table, [], self.parser))
            query.add(rows, batch, date)
            self._count_dropped(rows)
            count += len(rows) + len(batch.broken)
        self.trace.files.append(_reading(table, {}, count, None))
        return count

    def _read_result(self, query: Query, dates: set[str | None]) -> None:
        """Read the query's result, and give each file that went into it the result's columns."""
        fields, mapping = self.layout.fields, self.options.mapping
        table = flattened(query.result(_RESULT), fields, mapping, {})
        if len(dates) > 1 and not {"time", "start"} & match(table.header, fields, mapping).keys():
            raise InputError(
                f"{_RESULT} has no time, but the files' names have dates. Select `filedate AS "
                f"time`, or load the rows as undated with --map time={LEFT_OUT}."
            )
        if not self._read_table(self._dated(table, dates.pop()), None) and not self.rejects.first:
            raise InputError(f"{_RESULT} has no rows.")
        *files, result = self.trace.files
        notes = [f"--sql gives {result.rows:,} row(s)", *result.notes]
        self.trace.files = [
            replace(file, columns=result.columns, ignored=result.ignored, notes=file.notes + notes)
            for file in files
        ]

    def _read_table(self, table: Table, export: Path | None) -> int:
        trace, table = self.trace, with_date_joined(with_first_kept(table))
        places = self.layout.places(table, self.options)
        dated = [places[field] for field in self.layout.fields.times if field in places]
        times = TableTimes(table, dated, self.parser)
        origin, _ = self.origins.setdefault(
            export or len(trace.files), (len(self.origins), str(export or table.name))
        )
        before, period = trace.rows_read, None
        for batch in table.batches():
            rows = Rows(table, batch, places, times)
            clean = pa.table(self.layout.clean(rows, origin))
            clean = clean if rows.kept.all() else clean.filter(rows.kept)
            self._count_dropped(rows)
            if len(clean):
                first, last = self.layout.span(clean)
                self.layout.store(self.spool, clean, last)
                trace.rows_kept += len(clean)
                if last[0] != UNDATED:
                    period = _covering(period, Period(int(first.min()), int(last.max()) + 1))
                    self._note_extremes(table, batch.lines[rows.kept], first, last)
        trace.files.append(_reading(table, places, trace.rows_read - before, period))
        trace.warnings += [f"{table.name}: {warning}." for warning in dict.fromkeys(table.warnings)]
        return trace.rows_read - before

    def _count_dropped(self, rows: Rows) -> None:
        if bad := rows.bad_rows():
            self.rejects.take(rows.table, bad)
            self.trace.dropped["bad row"] += len(bad)
        self.trace.dropped.update(rows.dropped)

    def _note_extremes(self, table: Table, lines: Times, first: Times, last: Times) -> None:
        trace, earliest, latest = self.trace, first.argmin(), last.argmax()
        if not trace.earliest or first[earliest] < trace.earliest.time:
            trace.earliest = Extreme(int(first[earliest]), table.describe(int(lines[earliest])))
        if not trace.latest or last[latest] > trace.latest.time:
            trace.latest = Extreme(int(last[latest]), table.describe(int(lines[latest])))


def _covering(one: Period | None, other: Period) -> Period:
    return Period(min(one.start, other.start), max(one.end, other.end)) if one else other


def _reading(
    table: Table, places: Mapping[str, int], rows: int, period: Period | None
) -> FileReading:
    used = {field: table.header[at] for field, at in sorted(places.items(), key=lambda p: p[1])}
    spare = [name for at, name in enumerate(table.header) if at not in places.values()]
    ignored = [name for name in spare if name not in ("", LEFT_OUT)]
    notes = [*table.notes, str(period)] if period else table.notes
    return FileReading(table.name, table.format, used, ignored, rows, notes)
