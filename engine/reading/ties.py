"""Pulling a period of an activity's encounters from the graph."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from ...analytics.network.encounters import Encounters, Links
from ...cypher import kept
from ...cypher.interactions import read_ties
from ...cypher.links import read_links
from ...cypher.sessions import read_played
from ...cypher.worlds import Activity
from ...model.progress import Advance
from ...model.ties import NONE, Ties
from ...model.time import UNDATED, WEEK, Period
from .world import World

_PULL = 4 * WEEK
_BUSY_DAY = 10_000
"""Interactions on a day that is worth a pull of its own."""


class TieReader:
    def __init__(self, world: World) -> None:
        self._world = world
        self._known_links: dict[str, Links] = {}

    def first_time(self, activity: Activity, period: Period) -> int | None:
        """When the period's first encounter is, if it has one. Undated ties are in every period."""
        if activity.undated:
            return UNDATED
        seek = {"world": self._world.name, "start": period.start, "end": period.end}
        times = [
            record["time"]
            for each in activity.sources
            for name, held in (
                ("sessions", each.has_sessions),
                ("interactions", each.has_interactions),
            )
            if held
            for record in self._world.database.read(f"{name}.first", activity=each.name, **seek)
        ]
        for links in (self._links(each) for each in activity.sources if each.has_links):
            held = (links.start < period.end) & (links.end > period.start)
            times += [max(period.start, int(links.start[held].min()))] if held.any() else []
        return min(times, default=None)

    def encounters(
        self, activity: Activity, period: Period, advance: Advance = lambda seconds: None
    ) -> list[Encounters]:
        """Those of each of its sources. A session counts at its last second."""
        return [Encounters.join([*self._pull(each, period, advance)]) for each in activity.sources]

    def _pull(self, activity: Activity, period: Period, advance: Advance) -> Iterator[Encounters]:
        if activity.has_links:
            yield Encounters(links=replace(self._links(activity), at=period.end))
        period = activity.extent if activity.undated else period.clip(activity.extent)
        start: int | None = period.start
        while start is not None:
            piece = Period(start, min(start + _PULL, period.end))
            if activity.has_sessions:
                played = read_played(self._world.database, self._world.name, activity.name, piece)
                players = self._world.numbers(played["player"])
                times = played["start"], played["end"]
                yield Encounters.of_sessions(played["run"], players, *times, played["certainty"])
            if activity.has_interactions:
                yield from self._interactions(activity, piece, advance)
            else:
                advance(piece.seconds)
            rest = Period(piece.end, period.end)
            start = self.first_time(activity, rest) if rest.seconds else None

    def _links(self, activity: Activity) -> Links:
        if activity.name not in self._known_links:
            rows = read_links(self._world.database, self._world.name, activity.name)
            self._known_links[activity.name] = Links.of(rows, self._world.numbers)
        return self._known_links[activity.name]

    def _interactions(
        self, activity: Activity, period: Period, advance: Advance
    ) -> Iterator[Encounters]:
        """Two pulls at once, so that the server gathers one while Python unpacks the other."""

        def pull(part: Period) -> Encounters:
            try:
                rows = read_ties(
                    self._world.database, self._world.name, activity.name, part, numbers
                )
            except KeyError:
                self._world.check_unchanged()  # A load may have added a player meanwhile.
                raise
            advance(part.seconds)
            return Encounters(
                rows["time"], Ties.counted(rows["source"], rows["target"], rows["count"])
            )

        numbers = self._by_node
        counts = self._world.kept.counts(kept.interactions(activity.name), period)
        busy = [day for day, count in counts.items() if count >= _BUSY_DAY and day > period.start]
        parts = [Period(*ends) for ends in pairwise([period.start, *busy, period.end])]
        with ThreadPoolExecutor(2) as pool:
            yield from pool.map(pull, parts)

    @cached_property
    def _by_node(self) -> dict[str, int]:
        return {node: number for number, node in enumerate(self._world.nodes["node"].tolist())}


class KeptTieReader(TieReader):
    """Takes interactions from the kept rows, which say the same and are far quicker to read."""

    def _interactions(
        self, activity: Activity, period: Period, advance: Advance
    ) -> Iterator[Encounters]:
        world = self._world
        rows = world.kept.rows(kept.interactions(activity.name), period)
        rows = rows[rows["event"].isna() & rows["time"].between(period.start, period.end - 1)]
        ties = Ties.counted(
            world.numbers(rows["source"]), world.numbers(rows["target"]), rows["count"]
        )
        present = (ties.source != NONE) & (ties.target != NONE)  # unless deleted by hand
        advance(period.seconds)
        yield Encounters(rows["time"].to_numpy()[present], ties[present])
