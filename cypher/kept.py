"""The cleaned rows of every load, kept as packs: Parquet values of one load, stream and UTC day.

The rest of the graph derives from the packs that are not hidden. A load hides the rows that it
replaces, and a dropped load hides its own until the graph no longer shows them. A pack is pending
from when it changes until the graph has caught up, so any later job can finish one cut short.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..model.time import DAY, Period
from .database import Database
from .jobs import Job, Step, step

T = TypeVar("T")

PACK_BYTES = 4_000_000
"""The most in one pack, and about what one transaction reads, writes or deletes."""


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
class Pack:
    stream: Stream
    day: int
    load: int
    count: int = 0
    covers: Period = Period()  # noqa: RUF009
    size: int = 0
    hidden_by: tuple[int, ...] = ()
    """The loads that replace its rows, or its own load if that is being dropped."""
    pending: bool = True
    has_events: bool = False
    """Whether it holds rows of a change log, whose effects reach further than others'."""
    added: bool = False
    """Whether its counts add to those of earlier loads."""
    node: str = ""
    """The element id of a stored pack."""
    parquet: bytes = b""
    """The rows of a pack that is yet to be stored."""

    def holding(self, rows: pd.DataFrame, covers: Callable[[pd.DataFrame], Period]) -> list["Pack"]:
        """New packs like this one with these rows: as few as `PACK_BYTES` allows."""
        if rows.empty:
            return []
        parquet = to_parquet(rows)
        if len(parquet) <= PACK_BYTES or len(rows) == 1:
            content: dict[str, Any] = {"parquet": parquet, "size": len(parquet), "node": ""}
            events = "event" in rows and bool(rows["event"].notna().any())
            content["has_events"] = self.has_events or events
            return [replace(self, count=len(rows), covers=covers(rows), **content)]
        step = -(-len(rows) // (len(parquet) // PACK_BYTES + 2))
        pieces = (rows.iloc[first : first + step] for first in range(0, len(rows), step))
        return [pack for piece in pieces for pack in self.holding(piece, covers)]

    def emptied(self, no_rows: pd.DataFrame) -> "Pack":
        """A pack that keeps the day pending until the next build deletes it."""
        parquet, hidden_by = to_parquet(no_rows), (self.load,)
        return replace(self, count=0, hidden_by=hidden_by, pending=True, node="", parquet=parquet)


def count_by_day(packs: Iterable[Pack]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for pack in packs:
        counts[pack.day] += pack.count
    return counts


def to_parquet(rows: pd.DataFrame) -> bytes:
    return rows.to_parquet(index=False, compression="zstd")


def from_parquet(parquet: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(parquet)).read(use_threads=False)


def list_packs(database: Database, world: str, stream: Stream, period: Period) -> list[Pack]:
    """Those of every day that the period touches, hidden ones too, by day and then by load."""
    start = period.start - period.start % DAY
    return _packs(database, "kept.packs", world=world, **vars(stream), start=start, end=period.end)


def all_packs(database: Database, world: str) -> list[Pack]:
    return _packs(database, "kept.all_packs", world=world)


def pending_packs(database: Database, world: str) -> list[Pack]:
    return _packs(database, "kept.pending_packs", world=world)


def _packs(database: Database, name: str, **parameters: Any) -> list[Pack]:
    packs = [
        Pack(
            Stream(d["source"], d["activity"]),
            d["day"],
            d["load"],
            d["count"],
            Period(d["start"], d["end"]),
            d["size"],
            tuple(d["hidden_by"] or ()),
            bool(d["pending"]),
            bool(d["has_events"]),
            bool(d["added"]),
            node,
        )
        for d, node in database.read(name, **parameters)
    ]
    return sorted(packs, key=lambda pack: (pack.stream, pack.day, pack.load))


def read_packs(database: Database, packs: Sequence[Pack]) -> Iterator[tuple[Pack, pa.Table]]:
    """Each pack with its rows, in the order given."""
    for batch in by_size(packs):
        nodes = [pack.node for pack in batch if pack.node]
        stored = dict(map(tuple, database.read("kept.rows", nodes=nodes) if nodes else []))
        for pack in batch:
            yield pack, from_parquet(pack.parquet or stored[pack.node])


def adding(packs: Sequence[Pack]) -> list[list[Step]]:
    """The transactions that store new packs."""
    return [[step("kept.add", packs=_as_maps(batch))] for batch in by_size(packs)]


def swapping(old: Pack, new: Sequence[Pack]) -> list[Step]:
    """The transaction that puts other packs in the place of one."""
    if new[0].node == old.node:  # the same rows, now hidden
        return [step("kept.hide", node=old.node, hidden_by=list(new[0].hidden_by))]
    return [step("kept.add", packs=_as_maps(new)), step("kept.delete", nodes=[old.node])]


def delete_packs(job: Job, packs: Sequence[Pack]) -> None:
    for batch in by_size(packs):
        job.run("kept.delete", nodes=[pack.node for pack in batch])


def by_size(items: Iterable[T], size: Callable[[T], int] = attrgetter("size")) -> Iterator[list[T]]:
    """Batches of at most `PACK_BYTES`."""
    batch: list[T] = []
    total = 0
    for item in items:
        if batch and total + size(item) > PACK_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch


def _as_maps(packs: Sequence[Pack]) -> list[dict[str, Any]]:
    return [
        {
            **vars(pack.stream),
            "day": pack.day,
            "load": pack.load,
            "count": pack.count,
            "start": pack.covers.start,
            "end": pack.covers.end,
            "size": pack.size,
            "hidden_by": list(pack.hidden_by) or None,
            "pending": pack.pending or None,
            "has_events": pack.has_events or None,
            "added": pack.added or None,
            "rows": pack.parquet,
        }
        for pack in packs
    ]
