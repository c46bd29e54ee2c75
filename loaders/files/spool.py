"""Clean rows filed by day, in memory while they are few and in a temporary file after that."""

import io
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ...model.errors import GuildgraphError
from ...model.time import DAY
from ..arrays import Ints
from .table import BadRow, Batch

MEMORY = 100_000_000
"""Bytes of rows held before they move to disk."""


class Spool:
    def __init__(self) -> None:
        self._held: defaultdict[int, list[pa.Table]] = defaultdict(list)
        self._held_bytes = 0
        self._spilled: defaultdict[int, list[int]] = defaultdict(list)
        # The file has no name, so even a killed process leaves nothing behind.
        self._file = tempfile.SpooledTemporaryFile(max_size=1)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, rows: pa.Table, times: Ints) -> None:
        days = times // DAY * DAY
        if np.any(days[1:] < days[:-1]):
            order = np.argsort(days, kind="stable")
            rows, days = rows.take(order), days[order]
        starts = [0, *(np.flatnonzero(np.diff(days)) + 1)]
        for start, end in zip(starts, [*starts[1:], len(days)], strict=True):
            self._held[int(days[start])].append(rows[start:end])
        self._count(rows)

    def append(self, rows: pa.Table) -> None:
        """File rows after all others, in place of under their day."""
        self._held[len(self._held) + len(self._spilled)].append(rows)
        self._count(rows)

    def _count(self, rows: pa.Table) -> None:
        self._held_bytes += rows.get_total_buffer_size()
        if self._held_bytes > MEMORY:
            try:
                self._spill()
            except OSError as error:
                raise GuildgraphError(
                    f"Cannot keep rows in {tempfile.gettempdir()} while reading: {error}. "
                    "Free some space there, or set TMPDIR to another folder."
                ) from None

    def _spill(self) -> None:
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        for day, parts in self._held.items():
            rows = _concat(parts).combine_chunks()
            self._spilled[day].append(self._file.seek(0, io.SEEK_END))
            with pa.ipc.new_stream(self._file, rows.schema, options=options) as writer:
                writer.write_table(rows)
        self._file.flush()
        self._held.clear()
        self._held_bytes = 0

    def __iter__(self) -> Iterator[tuple[int, pa.Table]]:
        for day in sorted(self._held.keys() | self._spilled.keys()):
            parts = []
            for start in self._spilled.get(day, []):
                self._file.seek(start)
                parts.append(pa.ipc.open_stream(self._file).read_all())
            yield day, _concat(parts + self._held.get(day, []))

    def close(self) -> None:
        self._held.clear()
        self._file.close()


class SavedBatches:
    """Batches that took long to make, to be read any number of times."""

    def __init__(self) -> None:
        self._spool, self._broken = Spool(), list[Sequence[BadRow]]()

    def add(self, batch: Batch) -> None:
        columns = [batch.lines, *batch.columns]
        self._spool.append(pa.table(columns, [""] * len(columns)))
        self._broken.append(batch.broken)

    def batches(self) -> Iterator[Batch]:
        for (_, rows), broken in zip(self._spool, self._broken, strict=True):
            lines, *columns = (column.combine_chunks() for column in rows.columns)
            yield Batch(columns, lines.to_numpy(), broken)


def _concat(parts: list[pa.Table]) -> pa.Table:
    # Files need not all have the same columns.
    return pa.concat_tables(parts, promote_options="default") if len(parts) > 1 else parts[0]
