"""Read and check every source of one kind, then hand the clean rows on a day at a time."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ...model.errors import InputError
from ...model.progress import task
from ...model.time import UNDATED, Period
from .archive import archive_table
from .formats import frame_table, open_tables, suffix
from .header import LEFT_OUT, Fields, check_mapping, require
from .options import ReadOptions, Source
from .rejects import Rejects
from .rows import Rows, TableTimes, with_date_joined
from .sources import Input, list_inputs, reading_errors
from .spool import Spool
from .table import EmptyError, Table, UnrecognisedError
from .text import check_encoding
from .times import TimeParser, check_time_format, parse_timezone

Times = NDArray[np.int64]


class Layout(ABC):
    """How the rows of one kind of data lie in a file."""

    fields: Fields

    def open(self, path: Path, options: ReadOptions) -> list[Table]:
        return open_tables(path, self.fields, options)

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        """The column that holds each field."""
        return require(table.name, table.header, self.fields, options.mapping)

    @abstractmethod
    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        """The batch's cleaned columns. `origin` numbers the table that it comes from."""

    def span(self, rows: pa.Table) -> tuple[Times, Times]:
        """The first and last second of each row. It is filed under the last."""
        dated = "time" in rows.column_names
        times = rows["time"].to_numpy() if dated else np.full(len(rows), UNDATED)
        return times, times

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
    notes: Sequence[str]
    """The period found, and what was assumed in reading it."""


class Trace:
    """Clean rows, and an account of how they were read."""

    def __init__(self, layout: Layout, spool: Spool) -> None:
        self._layout = layout
        self._spool = spool
        self.rows_kept = 0
        """Good rows. Those that repeat or overlap count here, and are combined in `days`."""
        self.dropped: Counter[str] = Counter()
        self.rejects: Path | None = None
        self.period: Period | None = None
        self.files: list[FileReading] = []
        self.warnings: list[str] = []
        """What the user should hear even without asking, such as files that were passed over."""

    @property
    def rows_read(self) -> int:
        return self.rows_kept + self.dropped.total()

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
        _Reader(layout, options, trace, spool).read_all(*list_inputs(sources))
        layout.check(spool, [file.name for file in trace.files])
        yield trace


class _Reader:
    """Fills a trace and its spool."""

    def __init__(self, layout: Layout, options: ReadOptions, trace: Trace, spool: Spool) -> None:
        check_encoding(options.encoding)
        check_time_format(options.time_format)
        check_mapping(layout.fields, options.mapping)
        self.layout, self.options, self.trace, self.spool = layout, options, trace, spool
        self.parser = TimeParser(parse_timezone(options.timezone), options.time_format)

    def read_all(self, inputs: Sequence[Input], not_data: Sequence[str]) -> None:
        rejects = Rejects(self.options, [path for each in inputs for path in each.files])
        passed_over: list[InputError] = []
        with task("Reading", len(inputs) if len(inputs) > 1 else None) as advance:
            for each in inputs:
                try:
                    with reading_errors(each.name):
                        self._read_input(each, rejects)
                except (EmptyError, UnrecognisedError) as error:
                    if not self._may_pass_over(each, error):
                        raise
                    passed_over.append(error)
                advance(1)
        if not self.trace.rows_read:
            raise passed_over[0]
        if rejects.first and not self.trace.rows_kept:
            raise InputError(f"{rejects.first} No row is good, so nothing was loaded.")
        self.trace.rejects = rejects.path if rejects.first else None
        self.trace.warnings = [
            *_first_few(self.trace.warnings),
            *_first_few([f"Passed over: {error}" for error in passed_over]),
            *_first_few([f"Passed over: {name} is not a data file." for name in not_data]),
        ]

    def _may_pass_over(self, each: Input, error: InputError) -> bool:
        if isinstance(error, EmptyError):
            return each.in_folder or self.options.skip_bad_rows
        return each.in_folder and suffix(Path(each.name)) in (".txt", ".json")

    def _read_input(self, each: Input, rejects: Rejects) -> None:
        if isinstance(each.content, Path):
            tables = self.layout.open(each.content, self.options)
        elif isinstance(each.content, list):
            tables = [archive_table(each.name, each.content, self.options.encoding)]
        else:
            tables = [frame_table(each.content, each.name, self.options)]
        if not sum(self._read_table(with_date_joined(table), rejects) for table in tables):
            raise EmptyError(f"{each.name} has no rows.")

    def _read_table(self, table: Table, rejects: Rejects) -> int:
        trace = self.trace
        places = self.layout.places(table, self.options)
        dated = [places[field] for field in self.layout.fields.times if field in places]
        times = TableTimes(table, dated, self.parser)
        before, period = trace.rows_read, None
        for batch in table.batches():
            rows = Rows(table, batch, places, times)
            clean = pa.table(self.layout.clean(rows, len(trace.files)))
            clean = clean if rows.kept.all() else clean.filter(rows.kept)
            if bad := rows.bad_rows():
                rejects.take(table, bad)
                trace.dropped["bad row"] += len(bad)
            trace.dropped.update(rows.dropped)
            if len(clean):
                first, last = self.layout.span(clean)
                self.spool.add(clean, last)
                trace.rows_kept += len(clean)
                if last[0] != UNDATED:
                    period = _covering(period, Period(int(first.min()), int(last.max()) + 1))
        if period:
            trace.period = _covering(trace.period, period)
        trace.files.append(_reading(table, places, trace.rows_read - before, period))
        trace.warnings += [f"{table.name}: {warning}." for warning in dict.fromkeys(table.warnings)]
        return trace.rows_read - before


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


def _first_few(warnings: list[str], listed: int = 5) -> list[str]:
    more = len(warnings) - listed
    return warnings[:listed] + ([f"There are {more:,} more such warnings."] if more > 0 else [])
