"""One connection to Neo4j, whose failures all become guildgraph's own errors."""

import atexit
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from ..model.errors import DatabaseError
from .failures import DRIVER_ERRORS, explain, wrong_scheme
from .local.server import LocalServer
from .settings import Settings, from_environment
from .statements import statement, statements

FORMAT = 3
"""The version of the stored graph that this release reads and writes."""

OLDEST_SERVER = (5, 23)
"""The first Neo4j with `CALL () { ... }`."""

log = logging.getLogger("guildgraph")

T = TypeVar("T")


class Transaction:
    """Runs named statements inside one open transaction."""

    def __init__(self, inner: neo4j.Transaction | neo4j.ManagedTransaction) -> None:
        self._inner = inner

    def run(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        return list(self._inner.run(statement(name), parameters))


class Database:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        try:
            self._driver = neo4j.GraphDatabase.driver(
                settings.uri,
                auth=settings.auth,
                connection_timeout=10,
                liveness_check_timeout=1,
                max_transaction_retry_time=5,
                initial_retry_delay=0.05,
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError):
            # The driver's own message repeats the address, which may hold a password.
            raise DatabaseError(
                "NEO4J_URI must look like neo4j://host:7687, with no user name or password in it."
            ) from None
        # Bookmarks keep a cluster's readers up to date. One server needs none, and would wait
        # in vain for those of a store that a restore or an import has since replaced.
        routed = settings.uri.lower().startswith("neo4j")
        self._bookmarks = self._driver.execute_query_bookmark_manager if routed else None
        try:
            self._check_server()
        except DRIVER_ERRORS as error:
            self._driver.close()
            unreachable = isinstance(error, exceptions.ServiceUnavailable)
            mismatch = wrong_scheme(settings.uri) if unreachable else None
            raise mismatch or explain(error, settings.uri) from error
        atexit.register(self._driver.close)

    @contextmanager
    def session(self, *, read_only: bool = False) -> Iterator[neo4j.Session]:
        try:
            with self._driver.session(
                database=self.settings.database,
                default_access_mode=neo4j.READ_ACCESS if read_only else neo4j.WRITE_ACCESS,
                notifications_min_severity="OFF",
                bookmark_manager=self._bookmarks,
            ) as session:
                yield session
        except DRIVER_ERRORS as error:
            raise explain(error, self.settings.uri) from error

    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        with self.session(read_only=True) as session:
            return list(session.run(statement(name), parameters))

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Do `work` in one transaction. The driver may repeat it after a deadlock."""
        with self.session() as session:
            return session.execute_write(lambda inner: work(Transaction(inner)))

    def write_unless_deadlocked(self, work: Callable[[Transaction], object]) -> bool:
        """One try at `work`. Says whether it was done."""
        with self.session() as session:
            try:
                with session.begin_transaction() as inner:
                    work(Transaction(inner))
            except exceptions.TransientError as error:
                if not str(error.code).endswith("DeadlockDetected"):
                    raise
                return False
        return True

    def _check_server(self) -> None:
        """Refuse a server that is too old, and settle which of its databases is used."""
        with self._driver.session(database=self.settings.database) as session:
            summary = session.run(statement("store.ping")).consume()
        version = re.search(r"(\d+)\.(\d+)", summary.server.agent)
        if version and tuple(map(int, version.groups())) < OLDEST_SERVER:
            raise DatabaseError(
                f"The server at {self.settings.uri} is Neo4j {version[0]}, and guildgraph needs "
                f"{OLDEST_SERVER[0]}.{OLDEST_SERVER[1]} or later. Upgrade it, or unset NEO4J_URI "
                "to use the local server."
            )
        self.settings = replace(self.settings, database=summary.database)


def connect(
    settings: Settings | None = None, upgrade: Callable[[Database], None] | None = None
) -> Database:
    """The user's own server or else the local one, checked for its format and given its schema.

    `upgrade` migrates the worlds of an earlier format. It runs again if it was cut short.
    """
    database = _database(settings or from_environment() or LocalServer.default().start())
    stored, upgrading = database.read("store.format")[0]
    if stored is None:
        _create_schema(database)
        _stamp(database, upgrading=False)
    elif stored > FORMAT:
        raise DatabaseError(
            f"This database has format version {stored}, which is newer than version {FORMAT} "
            "that this guildgraph reads. Nothing was changed. Upgrade guildgraph."
        )
    elif upgrade and (stored < FORMAT or upgrading):
        _upgrade(database, upgrade)
    return database


_database = cache(Database)


def declare_schema(database: Database) -> None:
    """The server goes on to fill the indexes."""

    def declare(transaction: Transaction) -> None:
        for name in statements("schema"):
            transaction.run(f"schema.{name}")

    database.write(declare)


def _create_schema(database: Database) -> None:
    declare_schema(database)
    database.read("store.await_indexes")


def _stamp(database: Database, *, upgrading: bool) -> None:
    def work(transaction: Transaction) -> None:
        transaction.run("store.lock", names=["format"])
        transaction.run("store.set_format", format=FORMAT, upgrading=upgrading)

    database.write(work)


def _upgrade(database: Database, upgrade: Callable[[Database], None]) -> None:
    with database.session() as session, session.begin_transaction(timeout=0) as holder:
        Transaction(holder).run("store.lock", names=["upgrade"])
        if tuple(database.read("store.format")[0]) == (FORMAT, False):
            return  # another process did it while this one waited
        database.write(lambda transaction: transaction.run("format2.mark_worlds"))
        # The new number comes first, so that the earlier release refuses a half-upgraded store.
        _stamp(database, upgrading=True)
        database.write(lambda transaction: transaction.run("format2.drop_one_pack_a_day"))
        _create_schema(database)
        upgrade(database)
        _stamp(database, upgrading=False)
