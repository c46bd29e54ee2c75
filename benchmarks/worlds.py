"""Scratch worlds, and plain Cypher for the peers."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import neo4j
import pandas as pd

import guildgraph.api as gg
from guildgraph.cypher.database import connect


@contextmanager
def scratch_worlds() -> Iterator[Callable[[], str]]:
    """A source of new worlds' names. The worlds are dropped afterwards."""
    names: list[str] = []

    def new() -> str:
        names.append(f"benchmark-{uuid4().hex[:8]}")
        return names[-1]

    try:
        yield new
    finally:
        for name in names:
            # Peers write worlds without loading them, and those must go too.
            cypher("MERGE (:World {world: $world})", world=name)
            gg.drop_world(name)


def cypher(text: str, /, **parameters: Any) -> list[neo4j.Record]:
    with _database().session() as session:
        return session.execute_write(lambda transaction: list(transaction.run(text, parameters)))


_database = cache(connect)
"""Connecting checks the format version, which a peer should not pay for."""


def wowah(name: str) -> Path:
    return Path(os.environ["GUILDGRAPH_DATA"], "wowah", f"{name}.csv.gz")


@cache
def wowah_world(name: str) -> str:
    """A trace, loaded once for all benchmarks."""
    gg.load_presence(wowah(name), world=name)
    return name


def albion() -> pd.DataFrame:
    """Each player's part in each battle, with their guild, in order of time."""
    path = Path(os.environ["GUILDGRAPH_DATA"], "albion", "2025-05.csv.gz")
    return pd.read_csv(path, dtype=str).sort_values("end", kind="stable")


@cache
def albion_world() -> str:
    """The battles without their guilds, and each player's last guild as the roster."""
    rows = albion()
    gg.load_sessions(rows.drop(columns="guild"), activity="battle", world="albion")
    gg.load_roster(rows.drop_duplicates("player", keep="last")[["player", "guild"]], world="albion")
    return "albion"
