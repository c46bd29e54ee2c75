"""A window that slides over encounters, and gives the changes between its positions."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.ties import Ties, Unit
from ...model.time import UNDATED, Period
from .encounters import Encounters, total_ties


class SlidingWindow:
    """Holds what is in the window or about to enter it, so that each row is pulled only once."""

    def __init__(self, activities: int, players: int, unit: Unit) -> None:
        self._players, self._unit = players, unit
        self._held = [Encounters()] * activities
        self._window = Period(UNDATED, UNDATED)
        self._last = Ties.join([])

    def extend(self, activities: Sequence[Encounters]) -> None:
        """Take more of each activity, none of it earlier than what was already taken."""
        self._held = [Encounters.join(both) for both in zip(self._held, activities, strict=True)]

    def move_to(self, window: Period) -> Ties:
        """The change in the discounted ties from the last window to this later one."""
        if self._unit == "interactions":
            leaving, entering = self._window, window
            if window.start < leaving.end:
                leaving = Period(leaving.start, window.start)
                entering = Period(self._window.end, window.end)
            now, before = window.end, self._window.end
            gained, lost = self._ties(entering, now, before), self._ties(leaving, before, now)
        else:
            # Lifts and relative weights depend on the whole window, so no tie carries over.
            gained, lost = self._ties(window, window.end, UNDATED), self._last
            self._last = gained
        self._held = [each.during(Period(window.start)) for each in self._held]
        self._window = window
        return Ties.join([gained, -lost])

    def _ties(self, period: Period, at: int, unless_at: int) -> Ties:
        """The ties of a period, with the links that hold at the end of one window only."""
        during = []
        for each in self._held:
            links = replace(each.links, at=at).take(~each.links.held(unless_at))
            during.append(replace(each.during(period), links=links))
        return total_ties(during, self._players, self._unit, discounted=True)
