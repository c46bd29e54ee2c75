"""The quicker way for a large load of interactions that is the first in the local database."""

from collections.abc import Iterator
from dataclasses import replace
from uuid import uuid4

import pyarrow as pa

from ...cypher import kept
from ...cypher.database import Database
from ...cypher.local import importer
from ...cypher.local.server import LocalServer
from ...cypher.settings import from_environment
from ...model import progress
from ..connection import connect
from .load_checks import check_dated_alike, check_space
from .raw_rows import Imported, NewLoad, pack

LEAST_ROWS = 1_000_000
"""For fewer, restarting the server takes what the importer saves."""


def imported_if_first(database: Database, world: str, new: NewLoad) -> NewLoad:
    """The load, with its graph already written if the offline importer could do that."""
    if from_environment() or not new.stream.activity or new.trace.rows_kept < LEAST_ROWS:
        return new
    if not importer.can_import(server := LocalServer.default(), database):
        return new
    check_space(database, new.stream, new.trace.rows_kept)
    packed = pack(new, number=1)
    check_dated_alike(new.stream, (each.day for each in packed.packs))
    if any(each.has_events for each in packed.packs):
        return new

    def tables() -> Iterator[pa.Table]:
        with progress.task("Preparing the import", len(packed.packs)) as advance:
            for _, rows in kept.read_packs(database, packed.packs):
                yield rows
                advance(1)

    mark = uuid4().hex
    activity = new.stream.activity
    if not importer.import_interactions(server, database, world, activity, tables(), mark):
        return new
    connect()  # gives the new store its format
    return replace(new, imported=Imported(mark, packed))
