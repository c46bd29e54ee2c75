"""The cleaned rows of every load, kept as one Parquet value a world, source and UTC day.

The rest of the graph derives from these rows. A load hands them over in one transaction, marked
as pending, so that any later load can finish the graph if this one is cut short.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..model.tables import Shape, table
from ..model.time import DAY, WEEK, Period
from .database import Database, Transaction
from .jobs import Job


@dataclass(frozen=True, order=True)
class Stream:
    """One kind of row. Interactions make a stream for each activity."""

    source: str
    activity: str = ""


PRESENCE = Stream("presence")
SESSIONS = Stream("sessions")
ROSTER = Stream("roster")
PLAYERS = Stream("players")


def interactions(activity: str) -> Stream:
    return Stream("interactions", activity)


@dataclass(frozen=True)
class PackedDay:
    day: int
    count: int
    covers: Period
    rows: bytes


def pack(frame: pd.DataFrame) -> bytes:
    return frame.to_parquet(index=False, compression="zstd")


def _unpack(*packs: bytes) -> pd.DataFrame:
    tables = (pq.ParquetFile(pa.BufferReader(pack)).read(use_threads=False) for pack in packs)
    frame: pd.DataFrame = pa.concat_tables(tables).combine_chunks().to_pandas(use_threads=False)
    return frame


class KeptRows:
    def __init__(self, database: Database, world: str) -> None:
        self._database = database
        self._world = world

    def counts(self, stream: Stream, period: Period) -> dict[int, int]:
        """The number of rows of each day that the period touches."""
        records = self._database.read("kept.days", **self._seek(stream, period))
        return {record["day"]: record["count"] for record in records}

    def days(self, stream: Stream, period: Period) -> Iterator[tuple[int, pd.DataFrame]]:
        """Every day that the period touches, whole and in order."""
        waiting = list(self.counts(stream, period))
        while waiting:
            week = Period(waiting[0], min(waiting[0] + WEEK, period.end))
            for record in self._database.read("kept.rows", **self._seek(stream, week)):
                yield record["day"], _unpack(record["rows"])
            waiting = [day for day in waiting if day >= week.end]

    def rows(self, stream: Stream, shape: Shape, period: Period) -> pd.DataFrame:
        """The same days as one frame."""
        packs = self._packs(stream, period)
        return _unpack(*packs) if packs else table(shape)

    def day(self, stream: Stream, day: int) -> pd.DataFrame | None:
        packs = self._packs(stream, Period(day, day + DAY))
        return _unpack(*packs) if packs else None

    def zones(self) -> pd.DataFrame | None:
        packed = self._database.read("kept.zones", world=self._world)[0]["zones"]
        return None if packed is None else _unpack(packed)

    def pending(self) -> dict[Stream, list[int]]:
        """The days whose rows the graph may not show yet."""
        days: dict[Stream, list[int]] = {}
        for source, activity, day in self._database.read("kept.pending", world=self._world):
            days.setdefault(Stream(source, activity), []).append(day)
        return days

    def _packs(self, stream: Stream, period: Period) -> list[bytes]:
        records = self._database.read("kept.rows", **self._seek(stream, period))
        return [record["rows"] for record in records]

    def _seek(self, stream: Stream, period: Period) -> dict[str, str | int]:
        start = period.start - period.start % DAY
        return {"world": self._world, **vars(stream), "start": start, "end": period.end}


def accept(job: Job, stream: Stream, days: list[PackedDay], zones: pd.DataFrame | None) -> None:
    """Keep all of the days or none. A new zone table makes every day of presence pending."""

    def work(transaction: Transaction) -> None:
        packed_zones = None if zones is None else pack(zones)
        transaction.run("kept.open_world", world=job.world, zones=packed_zones)
        if zones is not None:
            transaction.run("kept.reopen_presence", world=job.world)
        for day in days:
            transaction.run(
                "kept.keep_day",
                world=job.world,
                **vars(stream),
                day=day.day,
                count=day.count,
                rows=day.rows,
                start=day.covers.start,
                end=day.covers.end,
            )

    job.write(work)


def mark_built(job: Job) -> None:
    job.wait()
    job.run("kept.close_world")
