"""A world and a period, read lazily and once."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from copy import copy
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pandas as pd

from ...analytics.communities.options import DetectionOptions
from ...cypher import kept
from ...cypher.memberships import read_memberships
from ...cypher.online import read_coverage, read_online
from ...cypher.worlds import Activity, span
from ...model import progress
from ...model.errors import NoDataError
from ...model.tables import MEMBERSHIPS
from ...model.time import DAY, UNDATED, WEEK, Moment, Period
from .gaps import read_gaps
from .world import Names, World, listed, reading

if TYPE_CHECKING:
    # These load Numba and SciPy, which `status` and a quick query need not wait for.
    from ...analytics.guilds.active import ActiveDays
    from ...analytics.network.encounters import Encounters
    from ...analytics.network.network import Layer, Network

log = logging.getLogger("guildgraph")

T = TypeVar("T")

RECENT = 4 * WEEK
"""What questions about the present look at if no start is given."""

SEASON = 12 * WEEK
"""What those about habits look at, so that old history neither blurs nor slows them."""

_USUAL = DetectionOptions()


class Dataset:
    """All that an analysis may read. It holds nothing from the period's end on."""

    def __init__(self, world: World, asked: Period = Period()) -> None:  # noqa: B008
        self.world, self.asked = world, asked
        self.failures: dict[str, str] = {}
        """Why some results have failed on it. The report need not try those again."""
        self._read: dict[Hashable, Any] = {}
        self._locks: defaultdict[Hashable, Lock] = defaultdict(Lock)

    def since(self, start: int) -> "Dataset":
        """The same data from another start. The two share what either reads."""
        other = copy(self)
        other.asked = Period(max(start, UNDATED), self.asked.end)
        return other

    def season(self, names: Names = None) -> "Dataset":
        """Unless it has a start, only the last `SEASON` of the days that have rows of play."""
        world, most = self.world, SEASON // DAY
        if self.asked.start or world.extent.seconds < SEASON - DAY:
            return self

        def start() -> int:
            counts = (world.kept.counts(stream, self.asked) for stream in world.streams(names))
            days = sorted({day for by_day in counts for day in by_day} - {UNDATED})
            return days[-most] if len(days) > most else UNDATED

        return self.since(self.once(("season", *listed(names)), start))

    def once(self, key: Hashable, work: Callable[[], T], *, last: bool = False) -> T:
        """What several analyses share. The key must hold the start, if that matters.

        The `last` of them to need something large frees it.
        """
        with self._locks[key]:
            if key not in self._read:
                self._read[key] = work()
            return cast(T, self._read.pop(key) if last else self._read[key])

    @property
    def period(self) -> Period:
        """The part of what was asked that has data."""
        return self._within(self.world.extent)

    @property
    def reaches_end(self) -> bool:
        return self.asked.end >= self.world.extent.end

    def recent(self, names: Names = None) -> Period:
        """The period, or its last weeks of play if it has no start. Rosters may run on later."""
        extents = (x.extent for x in self.world.choose(names) if not x.undated)
        period = self._within(span(extents) or Period(UNDATED, UNDATED + 1))
        return period if self.asked.start else period.clip(Period(period.end - RECENT))

    @property
    def memberships(self) -> pd.DataFrame:
        """The `MEMBERSHIPS` of all time that began before the period's end."""

        def read() -> pd.DataFrame:
            rows = read_memberships(self.world.database, self.world.name, UNDATED)
            return rows.loc[rows["start"] < self.asked.end, list(MEMBERSHIPS)]

        return self.once("memberships", read)

    @property
    def guilds(self) -> "pd.Series[str]":
        """Each player's guild in the period's last second, or a missing value."""
        held = self.memberships[self.memberships["end"] >= self.asked.end]
        return held.set_index("player")["guild"].reindex(self.world.players)

    @property
    def active(self) -> "ActiveDays":
        """Who was active when, in all time up to the period's end."""
        from .active import read_active_days

        return self.once("active", lambda: read_active_days(self.world, Period(end=self.asked.end)))

    @property
    def attributes(self) -> pd.DataFrame:
        return self.once("attributes", self.world.kept.attributes)

    @property
    def online(self) -> pd.DataFrame:
        """The `ONLINE` rows of every UTC day that the period touches."""
        place = self.world.database, self.world.name
        return self.once(("online", self.asked), lambda: read_online(*place, self.asked))

    def spells(self, period: Period) -> pd.DataFrame:
        """The `SPELLS` of presence."""
        from ...analytics.decisions.alts import HANDOFF
        from ...loaders.groups.online import all_spells, sighted_spells

        sighted = map(sighted_spells, self.world.kept.within(kept.PRESENCE, period))
        events = self.world.kept.events(kept.PRESENCE, period)
        events = events[events["time"].between(period.start, period.end - 1)]
        return all_spells(list(sighted), events, HANDOFF)

    def observed(self, period: Period) -> pd.DataFrame:
        """The `OBSERVED` stretches of presence."""
        return read_coverage(self.world.database, self.world.name, period).observed

    @property
    def outages(self) -> list[Period]:
        return read_gaps(self.world, kept.PRESENCE, self.asked)

    def network(
        self,
        names: Names = None,
        detection: DetectionOptions = _USUAL,
        *,
        with_hostile: bool = True,
    ) -> "Network":
        """The named activities or else all, with the guilds at the period's end."""
        from ...analytics.network.network import Network

        activities = self.world.choose(names)
        friendly = [x for x in activities if names or not x.hostile]
        if 0 < len(friendly) < len(activities):
            hostile = ", ".join(x.name for x in activities if x.hostile)
            log.info("Hostile, so not counted as playing together unless named: %s.", hostile)
            activities = activities if with_hostile else friendly

        def join() -> Network:
            layers = [self._layer(activity, detection) for activity in activities]
            return Network(self.guilds, [], count_hostile=bool(names)).with_layers(layers)

        network = self.once(("network", self.asked, detection, bool(names), *activities), join)
        if not network.layers:
            raise NoDataError(
                f"Nobody played together in {', '.join(x.name for x in activities)} from "
                f"{self.asked}. {self._advice}"
            )
        return network

    def _layer(self, activity: Activity, detection: DetectionOptions) -> "Layer":
        from ...analytics.network.network import Layer

        def make() -> Layer:
            players, encounters = self.world.players, self.encounters(activity, start)
            return Layer(
                activity.name, players, encounters, activity.unit, activity.hostile, detection
            )

        # Undated ties are in every period.
        start = self.asked.start if self.asked.start > activity.extent.start else UNDATED
        start = UNDATED if activity.undated else start
        return self.once(("layer", activity, start, detection), make)

    def encounters(self, activity: Activity, start: int) -> list["Encounters"]:
        """Cut from the longest stretch that has been read, if that reaches back far enough."""
        from .ties import KeptTieReader

        period, key = Period(start, self.asked.end), ("encounters", activity)
        with self._locks[key]:
            if key not in self._read or start < self._read[key][0]:
                seconds = sum(period.clip(each.extent).seconds for each in activity.sources)
                with progress.task(f"Reading {activity.name}", seconds) as advance:
                    found = KeptTieReader(self.world).encounters(activity, period, advance)
                self._read[key] = start if start > activity.extent.start else UNDATED, found
        return [each.during(period) for each in self._read[key][1]]

    def _within(self, data: Period) -> Period:
        period = data if data.end == UNDATED + 1 else self.asked.clip(data)
        if not period.seconds:
            raise NoDataError(f"There is no data from {self.asked}. {self._advice}")
        return period

    @property
    def _advice(self) -> str:
        world = self.world
        return f"Change --from and --to: the data of world {world.name!r} runs from {world.extent}."


@contextmanager
def dataset(
    world: str, start: Moment | None = None, end: Moment | None = None
) -> Iterator[Dataset]:
    """Read without a lock. If a load gets in between, the read fails."""
    period = Period.parse(start, end)
    with reading(world) as source:
        yield Dataset(source, period)
