"""One connection to Neo4j, whose failures all become guildgraph's own errors."""

import atexit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from ..model.errors import DatabaseError, ServerDownError
from .local.server import LocalServer
from .settings import Settings, from_environment
from .statements import statement, statements

FORMAT = 2
"""The version of the stored graph that this release reads and writes."""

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
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError):
            # The driver's own message repeats the address, which may hold a password.
            raise DatabaseError(
                "NEO4J_URI must look like neo4j://host:7687, with no user name or password in it."
            ) from None
        atexit.register(self._driver.close)

    @contextmanager
    def session(self, *, read_only: bool = False) -> Iterator[neo4j.Session]:
        try:
            with self._driver.session(
                database=self.settings.database,
                default_access_mode=neo4j.READ_ACCESS if read_only else neo4j.WRITE_ACCESS,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            ) as session:
                yield session
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explain(error) from error

    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        with self.session(read_only=True) as session:
            return list(session.run(statement(name), parameters))

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Do `work` in one transaction. The driver may repeat it after a deadlock."""
        with self.session() as session:
            return session.execute_write(lambda inner: work(Transaction(inner)))

    def _explain(self, error: exceptions.Neo4jError | exceptions.DriverError) -> DatabaseError:
        uri = self.settings.uri
        match error:
            case exceptions.AuthError():
                return DatabaseError(
                    f"Neo4j at {uri} refused the user name or password. "
                    "Check NEO4J_USERNAME and NEO4J_PASSWORD."
                )
            case (
                exceptions.ServiceUnavailable()
                | exceptions.SessionExpired()
                | exceptions.DatabaseUnavailable()
            ):
                return ServerDownError(
                    f"Cannot reach Neo4j at {uri}: the server is down or the address is wrong."
                )
            case exceptions.Neo4jError():
                return DatabaseError(f"Neo4j: {error.message}")
        return DatabaseError(f"Neo4j: {error}")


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


def _create_schema(database: Database) -> None:
    def declare(transaction: Transaction) -> None:
        for name in statements("schema"):
            transaction.run(f"schema.{name}")

    database.write(declare)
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
        # The new number comes first, so that the earlier release refuses a half-upgraded store.
        _stamp(database, upgrading=True)
        database.write(lambda transaction: transaction.run("format2.drop_one_pack_a_day"))
        _create_schema(database)
        upgrade(database)
        _stamp(database, upgrading=False)
