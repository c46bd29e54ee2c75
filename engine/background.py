"""Results that take long, worked out once while their callers get on with other things."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from threading import Lock, Thread
from typing import Any, TypeVar

T = TypeVar("T")


class Background:
    """Keeps the latest results. Work takes turns, since each piece may hold a whole world."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, Future[Any]] = OrderedDict()
        self._in_use, self._turn = Lock(), Lock()

    def result(self, key: Hashable, work: Callable[[], T]) -> Future[T]:
        """Start the work unless that has been done. A failure is given out only once."""
        with self._in_use:
            if key not in self._results:
                self._results[key] = Future()
                # An executor's threads would keep the program from ending.
                Thread(target=self._run, args=(work, self._results[key]), daemon=True).start()
            self._results.move_to_end(key)
            if len(self._results) > self._size:
                self._results.popitem(last=False)[1].cancel()
            future = self._results[key]
            return self._results.pop(key) if future.done() and future.exception() else future

    def _run(self, work: Callable[[], T], future: Future[T]) -> None:
        with self._turn:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)
