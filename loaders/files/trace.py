"""Read and check every source of one kind, then hand the clean rows on a day at a time."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from ...model.errors import InputError
from ...model.progress import task
from ...model.time import UNDATED, Period
from ..arrays import Ints
from .exports import MARKER, with_partition
from .formats import frame_table, open_tables
from .header import FILE_DATE, LEFT_OUT, Fields, match, quoted
from .nested import flattened
from .options import ReadOptions, Sources
from .rejects import Rejects
from .rows import Rows, with_date_joined
from .sources import Input, list_inputs, reading_errors
from .spool import Spool
from .sql import Query
from .table import LINES, EmptyError, Table, UnrecognisedError, with_first_cached
from .text import suffix
from .times import TimeParser
from .wowah import wowah_table

_RESULT = "The result of --sql"
_LISTED = 5


class Layout(ABC):
    """How the rows of one kind of data lie in a file."""

    fields: Fields
    dated_by_name = False
    """Rows without a time take the date in their file's name."""
    names_have_dates = False
    """The reader sets this if any file's name has one."""

    def open(self, path: Path, options: ReadOptions) -> list[Table]:
        return open_tables(path, self.fields, options)

    @abstractmethod
    def places(self, table: Table, mapping: Mapping[str, str]) -> dict[str, int]:
        """The column that holds each field."""

    @abstractmethod
    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        """The batch's cleaned columns. `origin` numbers its table, or that table's export."""

    @staticmethod
    def span(rows: pd.DataFrame | pa.Table) -> tuple[Ints, Ints]:
        """The first and last second of each row. It is filed under the last."""
        return rows["time"].to_numpy(), rows["time"].to_numpy()

    def store(self, spool: Spool, rows: pa.Table) -> tuple[Ints, Ints]:
        """File clean rows, and return their span."""
        first, last = self.span(rows)
        spool.add(rows, last)
        return first, last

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


class Extreme(NamedTuple):
    """The earliest or the latest row."""

    time: int
    place: str
    """As in `april.csv, line 7`."""


class Trace:
    """Clean rows, and an account of how they were read."""

    def __init__(self, layout: Layout, spool: Spool) -> None:
        self._layout, self._spool = layout, spool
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
        return self.earliest and self.latest and Period(self.earliest.time, self.latest.time + 1)

    def days(self) -> Iterator[tuple[int, pd.DataFrame]]:
        """Each UTC day's start and rows, ascending. Undated rows come under `UNDATED`."""
        return ((day, self._layout.combine(rows)) for day, rows in self._spool)


class Reader:
    """Fills a trace and its spool."""

    def __init__(self, layout: Layout, options: ReadOptions, spool: Spool) -> None:
        self.layout, self.options, self.spool = layout, options, spool
        self.trace = Trace(layout, spool)
        self.parser = TimeParser.of(options.timezone, options.time_format)
        self.query = None if options.sql is None else Query(options.sql, self.parser)
        self.origins: dict[object, tuple[int, str]] = {}
        """The number and name of each export, and of each table that is not a part of one."""

    def read_all(self, sources: Sources) -> Trace:
        inputs, left_out = list_inputs(sources, self.options)
        trace, failed = self.trace, dict[Path, InputError]()
        self.rejects = Rejects(self.options, [path for each in inputs for path in each.files])
        self.layout.names_have_dates = any(each.date for each in inputs)
        parts: Counter[Path | None] = Counter(each.export for each in inputs if each.export)
        with task("Reading", len(inputs) if len(inputs) > 1 else None) as advance:
            for each in inputs:
                try:
                    with reading_errors(each.name):
                        self._read_input(each, parts[each.export])
                except EmptyError as error:
                    failed[Path(each.name)] = error
                    if parts[each.export] > 1:
                        left_out[Path(each.name)] = MARKER
                    elif not (each.in_folder or self.options.skip_bad_rows):
                        raise
                except UnrecognisedError as error:
                    failed[path := Path(each.name)] = error
                    if not (error.unlike and each.in_folder and suffix(path) in (".txt", ".json")):
                        raise
                advance(1)
        if len(failed) == len(inputs):
            raise next(iter(failed.values()))
        if self.query:
            with reading_errors(_RESULT):
                self._read_result(self.query, {each.date for each in inputs})
        if self.rejects.first:
            trace.bad_rows, trace.rejects = self.rejects.first, self.rejects.path
            if not trace.rows_kept:
                raise InputError(f"{trace.bad_rows} No row is good, so nothing was loaded.")
        self.layout.check(self.spool, [name for _, name in self.origins.values()])
        if (more := len(trace.warnings) - _LISTED) > 0:
            trace.warnings[_LISTED:] = [f"There are {more:,} more such warnings."]
        trace.warnings += [f"Passed over: {why}" for x, why in failed.items() if x not in left_out]
        for what in sorted(set(left_out.values())):
            paths = [path for path in left_out if left_out[path] == what]
            if what == MARKER:
                names = quoted([path.name for path in paths])
                trace.files[0].notes.insert(0, f"left out, as they hold no rows: {names}")
            else:
                trace.warnings.append(f"Passed over, as {what}: {', '.join(map(str, paths))}.")
        return trace

    def _date_column(self, date: str | None) -> dict[str, str]:
        """The date in a file's name, if the rows may take it as their time."""
        usual = FILE_DATE if self.layout.dated_by_name else None
        wanted = self.options.mapping.get("time", usual) == FILE_DATE
        return {FILE_DATE: date} if date and wanted else {}

    def _read_input(self, each: Input, parts: int) -> None:
        fields, mapping, before = self.layout.fields, self.options.mapping, len(self.trace.files)
        added = {**each.partition, **({} if self.query else self._date_column(each.date))}
        options = replace(self.options, partition=added)
        if isinstance(each.content, Path):
            tables = self.layout.open(each.content, options)
        elif isinstance(each.content, list):
            tables = [wowah_table(each.name, each.content, options.encoding)]
        else:
            tables = [frame_table(each.content, each.name, options)]
        for table in tables:
            if self.query:
                self._add_to_query(self.query, table, each)
                continue
            table = with_partition(flattened(table, fields, mapping, added), added, fields, mapping)
            if parts > 1:
                table.notes.append(f"one of {parts:,} parts of an export, which add up")
            self._read_table(table, each.export if parts > 1 else None)
        if not any(file.rows for file in self.trace.files[before:]):
            raise EmptyError(f"{each.name} has no rows.")

    def _add_to_query(self, query: Query, table: Table, each: Input) -> None:
        of_file = {"filename": table.name, FILE_DATE: each.date or ""}
        asked = {x: of_file[x] for x in of_file if table.format == LINES or x in query.text.lower()}
        table = with_partition(table, {**each.partition, **asked}, None, {})
        places, count = query.places(table), 0
        for batch in table.batches():
            rows = Rows(table, batch, places, self.parser)
            query.add(rows, batch)
            self._count_dropped(rows)
            count += len(rows) + len(batch.broken)
        self.trace.files.append(FileReading(table.name, table.format, {}, [], count, table.notes))

    def _read_result(self, query: Query, dates: set[str | None]) -> None:
        """Read the query's result, and give each file that went into it the result's columns."""
        fields, mapping = self.layout.fields, self.options.mapping
        table = flattened(query.result(_RESULT), fields, mapping, {})
        dated = {"time", "start"} & match(table.header, fields, mapping).keys()
        if len(dates) > 1 and not dated and any(map(self._date_column, dates)):
            raise InputError(
                f"{_RESULT} has no time, but the files' names have dates. Select `filedate AS "
                f"time`, or load the rows as undated with --map time={LEFT_OUT}."
            )
        self._read_table(with_partition(table, self._date_column(dates.pop()), fields, mapping))
        *files, result = self.trace.files
        if not result.rows and not self.rejects.first:
            raise InputError(f"{_RESULT} has no rows.")
        notes = [f"--sql gives {result.rows:,} row(s)", *result.notes]
        self.trace.files = [
            replace(file, columns=result.columns, ignored=result.ignored, notes=file.notes + notes)
            for file in files
        ]

    def _read_table(self, table: Table, export: Path | None = None) -> None:
        trace, table = self.trace, with_date_joined(with_first_cached(table))
        places = self.layout.places(table, self.options.mapping)
        origin, _ = self.origins.setdefault(
            export or len(trace.files), (len(self.origins), str(export or table.name))
        )
        before, ends = trace.rows_read, list[Extreme]()
        for batch in table.batches():
            rows = Rows(table, batch, places, self.parser)
            clean = pa.table(self.layout.clean(rows, origin))
            clean = clean if rows.kept.all() else clean.filter(rows.kept)
            self._count_dropped(rows)
            if len(clean):
                (first, last), lines = self.layout.store(self.spool, clean), batch.lines[rows.kept]
                trace.rows_kept += len(clean)
                for own, at in ((first, first.argmin()), (last, last.argmax())):
                    ends.append(Extreme(int(own[at]), table.describe(int(lines[at]))))
        notes, count = table.notes, trace.rows_read - before
        if ends and ends[0].time != UNDATED:
            notes = [*notes, str(Period(min(ends).time, max(ends).time + 1))]
            ends += filter(None, (trace.earliest, trace.latest))
            trace.earliest, trace.latest = min(ends), max(ends)
        used = {x: table.header[at] for x, at in sorted(places.items(), key=lambda pair: pair[1])}
        spare = [name for at, name in enumerate(table.header) if at not in places.values()]
        ignored = [name for name in spare if name not in ("", LEFT_OUT, FILE_DATE)]
        trace.files.append(FileReading(table.name, table.format, used, ignored, count, notes))
        trace.warnings += [f"{table.name}: {warning}." for warning in dict.fromkeys(table.warnings)]

    def _count_dropped(self, rows: Rows) -> None:
        if bad := rows.bad_rows():
            self.rejects.take(rows.table, bad)
            self.trace.dropped["bad row"] += len(bad)
        self.trace.dropped.update(rows.dropped)
