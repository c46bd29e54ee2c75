"""Jobs: the only way to change a world.

A job's locks belong to a transaction that stays open, so Neo4j frees them when the client dies.
Each write also holds one of the world's two write locks. A new job first takes and frees both, and
so waits for any commit that a killed job left unfinished.

Nearly all writes take the main one, since two at once that touch the same players would deadlock.
"""

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from threading import Lock
from typing import Any
from uuid import uuid4

import neo4j
from neo4j import exceptions

from ..model.errors import BusyError, ServerDownError
from .columns import BATCH
from .database import Database, Transaction
from .failures import DRIVER_ERRORS
from .statements import statement

Step = tuple[str, dict[str, Any]]
"""A statement's name, and its parameters but for the world."""

_MAIN, _SIDE = _WRITE_LOCKS = "main", "side"
_BACKLOG, _LARGE_BACKLOG = 32, 4
_LOCK_TIMEOUT_SECONDS = 3
_TIMED_OUT = (
    "Neo.TransientError.Transaction.LockAcquisitionTimeout",
    "Neo.ClientError.Transaction.LockClientStopped",
    "Neo.ClientError.Transaction.TransactionTimedOutClientConfiguration",
)


def step(name: str, /, **parameters: Any) -> Step:
    return name, parameters


class Job:
    def __init__(self, database: Database, world: str, holder: neo4j.Transaction) -> None:
        self.database = database
        self.world = world
        self._holder = Transaction(holder)
        self._holder_in_use = Lock()
        self._queue = ThreadPoolExecutor(1)
        self._backlog: deque[Future[None]] = deque()
        self._latest = self._queue.submit(lambda: None)
        self._abandoned = False

    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self.database.read(name, world=self.world, **parameters)

    def run(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run one writing statement now, in a transaction of its own."""
        return self.write((name, parameters))

    def run_aside(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """`run` without waiting for other writes. The statement may only create nodes."""
        return self.database.write(self._locked([(name, parameters)], _SIDE))

    def repeat(self, name: str, /, **parameters: Any) -> int:
        """Run a statement that does at most `$limit` things until it runs out. Returns how many."""
        total = 0
        while (done := self.run(name, limit=BATCH, **parameters)[0]["done"]) == BATCH:
            total += done
        return int(total + done)

    def write(self, *steps: Step) -> list[neo4j.Record]:
        """Run the steps now, in one transaction that commits only if the locks are still held."""
        return self.database.write(self._locked(steps, _MAIN))

    def run_later(self, name: str, /, **parameters: Any) -> None:
        self.write_later((name, parameters))

    def write_side_by_side_later(self, main: Sequence[Step], side: Sequence[Step]) -> None:
        """Queue two lists of transactions to run at once. They must share no node.

        Now and then they deadlock all the same, on an older relationship. Such a batch goes last.
        """

        def deadlocked_batches(batches: Sequence[Step], write_lock: str) -> list[Step]:
            return [
                each
                for each in batches
                if not (
                    self._abandoned or self.database.try_write(self._locked([each], write_lock))
                )
            ]

        def both() -> None:
            left = [*main, *side]
            if main and side:
                with ThreadPoolExecutor(1) as thread:
                    aside = thread.submit(deadlocked_batches, side, _SIDE)
                    left = [*deadlocked_batches(main, _MAIN), *aside.result()]
            for each in left:
                self.write(each)

        self.later(both)
        self.wait(backlog=_LARGE_BACKLOG)

    def write_later(self, *steps: Step) -> None:
        self.later(lambda: self.write(*steps))

    def later(self, work: Callable[[], object]) -> None:
        """Queue `work` behind what was queued earlier. After a failure, nothing more is done."""
        earlier = self._latest

        def unless_failed() -> None:
            earlier.result()
            work()

        self._latest = self._queue.submit(unless_failed)
        self._backlog.append(self._latest)
        self.wait(backlog=_BACKLOG)

    def wait(self, backlog: int = 0) -> None:
        """Wait for queued writes, and raise the failure of any."""
        while len(self._backlog) > backlog:
            self._backlog.popleft().result()

    def lock(self, kind: str, names: Sequence[str]) -> None:
        """Take more locks, or raise `BusyError` if another job keeps one of them."""
        wanted = self._names(kind, names)
        with self.database.session() as session:
            try:
                with session.begin_transaction(timeout=_LOCK_TIMEOUT_SECONDS) as probe:
                    probe.run(statement("store.lock"), names=wanted).consume()
                    probe.rollback()
            except exceptions.Neo4jError as error:
                if error.code not in _TIMED_OUT:
                    raise
                raise BusyError(
                    f"Another job is working on world {self.world!r}. Try again when it has ended."
                ) from None
        self._holder.run("store.lock", names=wanted)
        both = self._names("write", _WRITE_LOCKS)
        self.database.write(lambda transaction: transaction.run("store.lock", names=both))

    def _locked(
        self, steps: Sequence[Step], write_lock: str
    ) -> Callable[[Transaction], list[neo4j.Record]]:
        def work(transaction: Transaction) -> list[neo4j.Record]:
            transaction.run("store.lock", names=self._names("write", [write_lock]))
            results = [transaction.run(name, world=self.world, **given) for name, given in steps]
            self._check_held()
            return [record for records in results for record in records]

        return work

    def _names(self, kind: str, names: Sequence[str]) -> list[str]:
        return [json.dumps([self.world, kind, name]) for name in names]

    def _check_held(self) -> None:
        with self._holder_in_use:
            try:
                self._holder.run("store.ping")
            except DRIVER_ERRORS as error:
                raise ServerDownError(
                    "The connection to Neo4j was lost in mid-job. Run the command again."
                ) from error


@contextmanager
def _job(database: Database, world: str, kind: str, names: Sequence[str]) -> Iterator[Job]:
    with database.session() as session:
        holder = session.begin_transaction(timeout=0)
        # A cold server plans slowly, and that must not be taken for a lock that is held.
        Transaction(holder).run("store.lock", names=[uuid4().hex])
        job = Job(database, world, holder)
        try:
            job.lock(kind, names)
            yield job
            job.wait()
        finally:
            job._abandoned = True
            job._queue.shutdown(cancel_futures=True)


@contextmanager
def world_job(database: Database, world: str) -> Iterator[Job]:
    """A job that keeps every other out of the world: a load or a drop."""
    with _job(database, world, "world", ["all", "results"]) as job:
        job.lock("activity", [row["name"] for row in job.read("activities.all")])
        yield job


def activity_job(database: Database, world: str, activity: str) -> AbstractContextManager[Job]:
    """A job that owns one activity's communities."""
    return _job(database, world, "activity", [activity])


def results_job(database: Database, world: str) -> AbstractContextManager[Job]:
    """A job that stores a result."""
    return _job(database, world, "world", ["results"])
