"""A window that slides over dated ties, and gives the changes between its positions."""

import numpy as np
from numpy.typing import NDArray

from ...model.ties import Ties
from ...model.time import Period


class SlidingWindow:
    """Holds the ties that are in the window or about to enter it, so each is pulled only once."""

    def __init__(self) -> None:
        self._times = np.empty(0, np.int64)
        self._ties = Ties.join([])
        self._inside = 0

    def extend(self, times: NDArray[np.int64], ties: Ties) -> None:
        """Take ties in order of time, none earlier than those already taken."""
        if len(self._times):
            times, ties = np.concatenate([self._times, times]), Ties.join([self._ties, ties])
        self._times, self._ties = times, ties

    def move_to(self, window: Period) -> Ties:
        """The change from the last window to this later one."""
        first, last = np.searchsorted(self._times, [window.start, window.end]).tolist()
        leaving = self._ties[: min(first, self._inside)]
        entering = self._ties[max(first, self._inside) : last]
        self._times, self._ties = self._times[first:], self._ties[first:]
        self._inside = last - first
        return Ties.join([entering, -leaving]) if len(leaving) else entering
