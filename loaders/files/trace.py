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

from ...model.errors import InputError, UsageError
from ...model.progress import task
from ...model.time import UNDATED, Period
from . import rejects
from .formats import frame_table, open_tables, suffix
from .header import Fields, check_mapping, require
from .options import ReadOptions, Source
from .rows import Rows, TableClock
from .sources import Input, gather, readable
from .spool import Spool
from .table import EmptyError, Table, UnrecognisedError
from .text import check_encoding
from .times import Clock, check_time_format, parse_timezone

Times = NDArray[np.int64]


class Kind(ABC):
    """The rules of one kind of data."""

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

    def __str__(self) -> str:
        used = [ours if ours == its else f"{ours}={its}" for ours, its in self.columns.items()]
        ignored = [f"ignored {', '.join(self.ignored)}"] if self.ignored else []
        parts = [f"{self.rows:,} rows of {self.format}", ", ".join(used), *ignored, *self.notes]
        return f"{self.name}: {'; '.join(parts)}"


class Trace:
    """Clean rows, and an account of how they were read."""

    def __init__(self, kind: Kind, spool: Spool) -> None:
        self._kind = kind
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
            yield day, self._kind.combine(rows)

    def _keep(self, rows: pa.Table) -> None:
        first, last = self._kind.span(rows)
        self._spool.add(rows, last)
        self.rows_kept += len(rows)
        if last[0] != UNDATED:
            start, end = int(first.min()), int(last.max()) + 1
            so_far = self.period or Period(start, end)
            self.period = Period(min(start, so_far.start), max(end, so_far.end))


@contextmanager
def read(kind: Kind, sources: Source | Sequence[Source], options: ReadOptions) -> Iterator[Trace]:
    with closing(Spool()) as spool:
        trace = Trace(kind, spool)
        _Reader(kind, options, trace, *gather(sources)).read_all()
        kind.check(spool, [file.name for file in trace.files])
        yield trace


class _Reader:
    def __init__(
        self, kind: Kind, options: ReadOptions, trace: Trace, inputs: list[Input], strays: list[str]
    ) -> None:
        check_encoding(options.encoding)
        check_time_format(options.time_format)
        check_mapping(kind.fields, options.mapping)
        self.kind, self.options, self.trace = kind, options, trace
        self.inputs, self.strays = inputs, strays
        self.clock = Clock(parse_timezone(options.timezone), options.time_format)
        files = [each.content for each in inputs if isinstance(each.content, Path)]
        stem = files[0].name.split(".")[0] if files else "frame"
        self.rejects = rejects.Rejects(Path(options.rejects or stem + rejects.SUFFIX))
        if self.rejects.path.exists() and any(map(self.rejects.path.samefile, files)):
            raise UsageError(f"{self.rejects.path} is being read. Give --rejects another file.")

    def read_all(self) -> None:
        passed_over: list[InputError] = []
        with task("Reading", len(self.inputs) if len(self.inputs) > 1 else None) as advance:
            for each in self.inputs:
                try:
                    with readable(each.name):
                        self._read_input(each)
                except (EmptyError, UnrecognisedError) as error:
                    if not self._may_pass_over(each, error):
                        raise
                    passed_over.append(error)
                advance(1)
        if not self.trace.rows_kept:
            if self.rejects.first:
                raise InputError(f"{self.rejects.first}\nNo row is good, so nothing was loaded.")
            if not self.trace.rows_read:
                raise passed_over[0]
        self.trace.warnings += _first_few([f"Passed over: {error}" for error in passed_over])
        self.trace.warnings += _first_few([f"Passed over: {name}" for name in self.strays])

    def _may_pass_over(self, each: Input, error: InputError) -> bool:
        if isinstance(error, EmptyError):
            return each.in_folder or self.options.skip_bad_rows
        return each.in_folder and suffix(Path(each.name)) in (".txt", ".json")

    def _read_input(self, each: Input) -> None:
        if isinstance(each.content, Path):
            tables = self.kind.open(each.content, self.options)
        else:
            tables = [frame_table(each.content, each.name, self.options)]
        if not sum(self._read_table(table) for table in tables):
            raise EmptyError(f"{each.name} has no rows.")

    def _read_table(self, table: Table) -> int:
        trace = self.trace
        places = self.kind.places(table, self.options)
        clock = TableClock(table, places, self.clock)
        before = trace.rows_read
        for batch in table.batches():
            rows = Rows(table, batch, places, clock)
            clean = rows.finish(self.kind.clean(rows, len(trace.files)))
            if bad := rows.bad_rows():
                if not self.options.skip_bad_rows:
                    raise InputError(
                        f"{rejects.describe(table, bad)}\nNothing was loaded. "
                        "--skip-bad-rows loads the rest and saves the bad rows."
                    )
                self.rejects.save(table, bad)
                trace.rejects = self.rejects.path
                trace.dropped["bad row"] += len(bad)
            trace.dropped.update(rows.dropped)
            if len(clean):
                trace._keep(clean)
        count = trace.rows_read - before
        names = dict(enumerate(table.header))
        used = {field: names.pop(place) for field, place in places.items()}
        ignored = [name for name in names.values() if name not in ("", "-")]
        trace.files.append(FileReading(table.name, table.format, used, ignored, count, table.notes))
        trace.warnings += [f"{table.name}: {warning}." for warning in table.warnings]
        return count


def _first_few(warnings: list[str], limit: int = 5) -> list[str]:
    more = len(warnings) - limit
    return warnings[:limit] + [f"Passed over {more:,} more files."] * (more > 0)
