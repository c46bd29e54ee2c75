"""Filling an empty local database with interactions by Neo4j's offline importer.

It writes a new store several times faster than transactions can, but cannot add to one. The store
is made in another folder, and takes the place of the empty one in one step.
"""

import re
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...model import progress
from ...model.errors import DatabaseError
from ..database import Database, ensure_schema
from . import admin, java, store
from .home import DATABASE
from .server import LocalServer

_POLL_SECONDS = 0.2


def can_import(server: LocalServer, database: Database) -> bool:
    """Whether the database holds nothing that would be lost, and nobody is using it."""
    found = (database.read(f"store.{name}")[0][0] for name in ("nodes", "users_indexes"))
    return not any(found) and not admin.is_busy(server)


def import_interactions(
    server: LocalServer,
    database: Database,
    world: str,
    activity: str,
    tables: Iterable[pa.Table],
    mark: str,
) -> bool:
    """Write the players, the activity, and a relationship for each row of `INTERACTIONS`.

    The world is an unfinished load whose `imported` is `mark`. Returns False, with nothing
    changed, if the database has been put to use meanwhile.
    """
    with admin.scratch_folder(server) as scratch:
        files = _Files(scratch, world, activity)
        for rows in tables:
            files.add_interactions(rows)
        files.add_nodes(mark)
        _run_importer(scratch, files.options())
        if not can_import(server, database):
            return False
        with server.paused():
            store.replace_graph(server.home, scratch / "data")
    ensure_schema(database)
    return True


class _Files:
    """The importer's input. Players are numbered as they come, which spares it a look-up."""

    def __init__(self, folder: Path, world: str, activity: str) -> None:
        self._folder, self._world, self._activity = folder, world, activity
        self._numbers: dict[str, int] = {}
        self._options: dict[str, None] = {}

    def add_interactions(self, rows: pa.Table) -> None:
        code, seconds = pd.factorize(rows["time"].to_numpy())
        times = np.datetime_as_string(seconds.astype("datetime64[s]"), timezone="UTC")
        columns = {
            ":START_ID": self._number(rows["source"]),
            ":END_ID": self._number(rows["target"]),
            "activity": pa.repeat(self._activity, len(rows)),
            "at:datetime": pa.array(times).take(code),
        }
        # A column has one type, and a whole count is stored as an integer.
        count = rows["count"].to_numpy()
        for kind, dtype, chosen in ("long", int, count % 1 == 0), ("double", float, count % 1 != 0):
            if chosen.any():
                part = {name: column.filter(chosen) for name, column in columns.items()}
                part[f"count:{kind}"] = count[chosen].astype(dtype)
                self._append("relationships=INTERACTED", f"{kind}.csv", part)

    def add_nodes(self, mark: str) -> None:
        count = len(self._numbers)
        nodes: dict[str, dict[str, Any]] = {
            "Player": {":ID": np.arange(count), "id": list(self._numbers)},
            "Activity": {":ID": [count], "name": [self._activity]},
            "World": {
                ":ID": [count + 1],
                "state": ["loading"],
                "revision:long": [0],
                "imported": [mark],
            },
        }
        for label, columns in nodes.items():
            self._append(f"nodes={label}", f"{label}.csv", columns)

    def options(self) -> list[str]:
        # An id may hold a carriage return.
        multiline = ["--multiline-fields-format=v2", "--multiline-fields=Player.csv"]
        return ["--id-type=actual", *multiline, *self._options]

    def _number(self, ids: "pa.ChunkedArray[Any]") -> "pa.Array[Any]":
        numbers, distinct = self._numbers, ids.unique()
        own = [numbers.setdefault(player, len(numbers)) for player in distinct.to_pylist()]
        return pa.array(np.array(own)[pc.index_in(ids, distinct)])

    def _append(self, option: str, name: str, columns: Mapping[str, Any]) -> None:
        rows = pa.table(columns)
        rows = rows.append_column("world", pa.repeat(self._world, len(rows)))
        self._options[f"--{option}={name}"] = None
        with (self._folder / name).open("ab") as file:
            csv.write_csv(rows, file, csv.WriteOptions(include_header=not file.tell()))


def _run_importer(scratch: Path, options: list[str]) -> None:
    log, done = admin.log_of(scratch), 0
    with java.killed_on_failure(scratch), progress.task("Importing", 100) as advance:
        process = admin.start(scratch, scratch, "import", "full", DATABASE, *options)
        while process.poll() is None:
            time.sleep(_POLL_SECONDS)
            percent = max(map(int, re.findall(rb"\. +(\d+)%", log.read_bytes())), default=0)
            advance(percent - done)
            done = percent
    if process.returncode:
        raise DatabaseError(f"Nothing was changed, because the import failed: {java.failure(log)}")
