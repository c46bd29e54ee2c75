"""One connection to Neo4j, whose failures all become guildgraph's own errors."""

import atexit
import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from ..model import progress
from ..model.errors import DatabaseError, GuildgraphError
from .failures import DRIVER_ERRORS, StoreFailedError, explain, is_passing, wrong_scheme
from .local import disk
from .local.server import LocalServer
from .settings import Settings, from_environment
from .statements import statement, statements

FORMAT = 3
"""The version of the stored graph that this release reads and writes."""

OLDEST_SERVER = (5, 23)
"""The first Neo4j with `CALL () { ... }`."""

log = logging.getLogger("guildgraph")

_SCHEMA_ATTEMPTS = 4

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
            address = urlsplit(settings.uri)
            if not address.scheme.startswith(("bolt", "neo4j")) or address.port == 0:
                raise ValueError
            self._driver = neo4j.GraphDatabase.driver(
                settings.uri,
                auth=settings.auth,
                connection_timeout=10,
                liveness_check_timeout=1,
                # A job holds one connection for its locks, and must not wait for another.
                max_connection_pool_size=-1,
                max_transaction_retry_time=5,
                initial_retry_delay=0.05,
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError):
            # The driver's own message repeats the address, which may hold a password.
            raise DatabaseError(
                "NEO4J_URI must look like neo4j://host:7687, with no user name or password in it. "
                "An http:// address is that of Browser, and not of the database."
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
            raise mismatch or self._explain(error) from error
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
            raise self._explain(error) from error

    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        with self.session(read_only=True) as session:
            try:
                return list(session.run(statement(name), parameters))
            except DRIVER_ERRORS as error:
                if not is_passing(error):
                    raise
            # A managed transaction is retried, but costs another round trip.
            return session.execute_read(lambda inner: Transaction(inner).run(name, **parameters))

    def check_space(self, needed: int = 0) -> None:
        """A local store that meets a full disk stops working, so it must not get that far."""
        if self.settings.home:
            disk.check_space(self.settings.home, needed)

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Do `work` in one transaction. The driver may repeat it after a passing error."""
        self.check_space()
        with self.session() as session:
            return session.execute_write(lambda inner: work(Transaction(inner)))

    def try_write(self, work: Callable[[Transaction], object]) -> bool:
        """One try at `work`. Says whether it was done, or met an error that may pass."""
        self.check_space()
        with self.session() as session:
            try:
                with session.begin_transaction() as inner:
                    work(Transaction(inner))
            except DRIVER_ERRORS as error:
                if not is_passing(error):
                    raise
                return False
        return True

    def _explain(self, error: exceptions.Neo4jError | exceptions.DriverError) -> GuildgraphError:
        explained = explain(error, self.settings)
        if self.settings.home and isinstance(explained, StoreFailedError):
            # Stopped gently, it would append half a transaction to its log once space is free.
            LocalServer(self.settings.home).kill()
        return explained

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


def connect(settings: Settings | None = None, *, writes: bool = False) -> Database:
    """The user's own server or else the local one, checked for its format and given its schema."""
    settings = settings or from_environment()
    try:
        database, stored = _open(settings)
    except StoreFailedError:
        database, stored = _open(settings)  # It failed before this command, and now starts anew.
    if stored is not None and stored > FORMAT:
        raise DatabaseError(
            f"This database has format version {stored}, which is newer than version {FORMAT} "
            "that this guildgraph reads. Nothing was changed. Upgrade guildgraph."
        )
    if stored is None or (writes and stored == FORMAT):
        ensure_schema(database)
    if stored is None:
        _stamp(database, upgrading=False)
    return database


def _open(settings: Settings | None) -> tuple[Database, int | None]:
    database = _database(settings or LocalServer.default().start())
    return database, read_format(database)[0]


_database = cache(Database)


def read_format(database: Database) -> tuple[int | None, bool]:
    """The store's version, and whether an upgrade to it has yet to finish."""
    stored, upgrading = database.read("store.format")[0]
    return stored, upgrading


def ensure_schema(database: Database) -> None:
    """Bring our indexes and constraints from any state to whole and filled."""

    def declare(transaction: Transaction) -> None:
        for name in statements("schema"):
            transaction.run(f"schema.{name}")

    for attempt in range(1, _SCHEMA_ATTEMPTS + 1):
        try:
            for name, state in (broken := _broken_indexes(database)).items():
                # At first, one without its constraint may be another process's work in progress.
                if state == "FAILED" or (state and attempt > 1):
                    with database.session() as session:
                        session.run(statement("store.drop_index"), name=name).consume()
            if broken:
                database.write(declare)
            break
        except DatabaseError:
            if attempt == _SCHEMA_ATTEMPTS:
                raise
            time.sleep(attempt / 2)
    if _least_filled(database) is not None:
        with progress.task("Building indexes", 100) as advance:
            done = 0
            while (percent := _least_filled(database)) is not None:
                advance(percent - done)
                done = percent
                time.sleep(0.2)


def _broken_indexes(database: Database) -> dict[str, str | None]:
    """The state of those that failed or lost their constraint to a kill, and None if missing."""
    found = {index["name"]: index for index in database.read("store.indexes")}
    return {
        name: index["state"] if index else None
        for title, text in statements("schema").items()
        if (index := found.get(name := f"guildgraph_{title}")) is None
        or index["state"] == "FAILED"
        or ("CREATE CONSTRAINT" in text and not index["owningConstraint"])
    }


def _least_filled(database: Database) -> int | None:
    filling = (index for index in database.read("store.indexes") if index["state"] == "POPULATING")
    return min((int(index["populationPercent"]) for index in filling), default=None)


def _stamp(database: Database, *, upgrading: bool) -> None:
    def work(transaction: Transaction) -> None:
        transaction.run("store.lock", names=["format"])
        transaction.run("store.set_format", format=FORMAT, upgrading=upgrading)

    database.write(work)


def upgrade_store(database: Database, upgrade: Callable[[Database], None]) -> None:
    """`upgrade` migrates the worlds of an earlier format. It runs again if it was cut short."""
    with database.session() as session, session.begin_transaction(timeout=0) as holder:
        Transaction(holder).run("store.lock", names=["upgrade"])
        if read_format(database) == (FORMAT, False):
            return  # another process did it while this one waited
        database.write(lambda transaction: transaction.run("format2.mark_worlds"))
        # The new number comes first, so that the earlier release refuses a half-upgraded store.
        _stamp(database, upgrading=True)
        database.write(lambda transaction: transaction.run("format2.drop_one_pack_a_day"))
        ensure_schema(database)
        upgrade(database)
        _stamp(database, upgrading=False)
