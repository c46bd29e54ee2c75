"""Stored results: the provenance and tables of each, and what it shows in the graph.

The last transaction of a write puts the new result in force. Where the graph cannot change in one,
the result counts as unfinished until then, so two results are never mixed.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from operator import itemgetter
from typing import Any
from uuid import uuid4

import pandas as pd

from ..model.frames import from_arrow
from ..model.results import Provenance, Tables
from ..model.time import Period
from . import kept
from .database import Database
from .jobs import Job, Step, step
from .properties import Changes, differences, read_properties
from .statements import statements

GRAPH = "graph"
"""In place of `player` or `guild`, for a result that is nodes and relationships of its own."""

_SIZE = itemgetter("size")


@dataclass(frozen=True)
class Record:
    """What a `Result` node says. It outlasts an erased result, so that the options do."""

    kind: str
    provenance: Provenance
    stamp: str | None
    """New with each write, and None while nothing is stored."""
    finished: bool
    unavailable: str | None
    """Why the data of that revision could not support it."""


def read_records(database: Database, world: str) -> dict[str, Record]:
    records = {}
    for (r,) in database.read("results.all", world=world):
        options, period = json.loads(r["options"]), Period(r["start"], r["end"])
        made = Provenance(
            r["revision"], r["version"], options, r["inputs"], period, r["reaches_end"]
        )
        records[r["kind"]] = Record(r["kind"], made, r["stamp"], r["finished"], r["unavailable"])
    return records


def read_tables(database: Database, world: str, record: Record) -> Tables:
    """Empty if they have been deleted, as they are when a player is forgotten."""
    parts: dict[str, list[bytes]] = {}
    for batch in kept.by_size(
        database.read("results.parts", world=world, stamp=record.stamp), _SIZE
    ):
        rows = dict(map(tuple, database.read("kept.rows", nodes=[x["node"] for x in batch])))
        for part in batch:
            parts.setdefault(part["name"], []).append(rows.get(part["node"], b""))
    return {name: from_arrow(kept.from_parquet(b"".join(own))) for name, own in parts.items()}


class ResultWriter:
    """Replaces the last result of its kind. Exactly one of its public methods is to be called."""

    def __init__(self, job: Job, kind: str, provenance: Provenance, tables: Tables) -> None:
        self.job, self.kind, self.provenance = job, kind, provenance
        self._tables, self._stamp = tables, uuid4().hex

    def finish(self) -> None:
        """For a result that is tables alone."""
        with self._with_tables() as last:
            self.job.write(self._recording(), *last)

    def set_properties(self, wanted: pd.DataFrame, *then: Step) -> None:
        """`wanted` has a column a property, and an index named `player` or `guild`."""
        of, properties = str(wanted.index.name), list(wanted.columns)
        with self._with_tables() as last:
            stored = read_properties(self.job.database, self.job.world, properties, of)
            changes = Changes.between(of, stored, wanted)
            if len(changes.batches()) > 1:
                unfinished = self._recording(finished=False, of=of, properties=properties)
                self.job.write(unfinished, step("forecasts.delete", kind=self.kind))
                Changes.between(of, stored, wanted.head(0)).write(self.job)
                changes = Changes.between(of, dict.fromkeys(stored), wanted)
            changes.write(self.job, self._recording(of=of, properties=properties), *then, *last)

    @contextmanager
    def replacing_graph(self, *, lasting: bool = False, extending: bool = False) -> Iterator[None]:
        """Write nodes and relationships within. A `lasting` result outlives a dropped load.

        With `extending`, the old result stays if it is whole and of this version.
        """
        old = read_records(self.job.database, self.job.world).get(self.kind) if extending else None
        stays = old and old.finished and old.provenance.version == self.provenance.version
        self.job.write(self._recording(finished=False, of=GRAPH, properties=[], lasting=lasting))
        if not stays:
            _erase(self.job, self.kind, GRAPH, ())
        yield
        self.finish()

    def set_unavailable(self, reason: str) -> None:
        """Erase the last result, which the data no longer supports."""
        self.job.run("results.discard", kind=self.kind)
        erase_unfinished_results(self.job, self.kind)
        self.job.write(self._recording(stamp=None, unavailable=reason))

    @contextmanager
    def _with_tables(self) -> Iterator[list[Step]]:
        """Adds the new tables and deletes the old, but for a batch of each, which are left to the
        transaction that puts the result in force."""
        deleting = _deleting_tables(self.job, self.kind)
        parts = (part for name, table in self._tables.items() for part in _parts(name, table))
        adding = [
            step("results.add_parts", kind=self.kind, stamp=self._stamp, parts=batch)
            for batch in kept.by_size(parts, _SIZE)
        ]
        for each in adding[:-1]:
            self.job.write(each)
        yield adding[-1:] + deleting[:1]
        for each in deleting[1:]:
            self.job.write(each)

    def _recording(self, **more: object) -> Step:
        made = asdict(self.provenance)
        made |= made.pop("period") | {"options": json.dumps(self.provenance.options)}
        state = {"stamp": self._stamp, "finished": True, "unavailable": None}
        return step("results.record", kind=self.kind, record=made | state | more)


def _parts(name: str, table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    parquet = kept.to_parquet(table)
    for first in range(0, len(parquet), kept.PACK_BYTES):
        rows = parquet[first : first + kept.PACK_BYTES]
        yield {"name": name, "first": first, "rows": rows, "size": len(rows)}


def delete_tables(job: Job, kind: str | None = None) -> None:
    """Those of one kind of result, or of all."""
    for each in _deleting_tables(job, kind):
        job.write(each)


def _deleting_tables(job: Job, kind: str | None) -> list[Step]:
    batches = kept.by_size(job.read("results.parts_of_kind", kind=kind), _SIZE)
    return [step("kept.delete", nodes=[part["node"] for part in batch]) for batch in batches]


def discard_results(job: Job) -> None:
    """Have the next `erase_unfinished_results` erase them all."""
    job.run("results.discard", kind=None)


def erase_unfinished_results(job: Job, only: str | None = None) -> list[str]:
    """Erase those that were cut short or discarded, and return their kinds."""
    records = job.read("results.unfinished", kind=only)
    for kind, of, properties in records:
        _erase(job, kind, of, properties)
        delete_tables(job, kind)
        job.run("results.erased", kind=kind)
    return [record["kind"] for record in records]


def _erase(job: Job, kind: str, of: str | None, properties: Sequence[str]) -> None:
    if of == GRAPH:
        for name in filter(lambda name: name.startswith("erase"), statements(kind)):
            job.repeat(f"{kind}.{name}")
    elif of:
        job.run("forecasts.delete", kind=kind)
        differences(job, pd.DataFrame(columns=list(properties)), of).write(job)
