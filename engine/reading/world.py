"""A world as every job reads it."""

import logging
from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...analytics.measures.history import DetectionHistory
from ...cypher import kept, players, runs, worlds
from ...cypher.database import Database
from ...cypher.interactions import read_ties
from ...cypher.jobs import Job, Results, results_job
from ...cypher.links import read_links
from ...cypher.memberships import read_memberships
from ...cypher.online import Coverage, read_coverage, read_online
from ...cypher.properties import read_properties
from ...cypher.sessions import read_played
from ...cypher.worlds import Activity
from ...loaders.memberships import FLICKER_REACH, MembershipReplay
from ...model.errors import BusyError, NoDataError
from ...model.progress import Advance
from ...model.tables import MEMBERSHIPS
from ...model.ties import Ties
from ...model.time import DAY, FOREVER, UNDATED, WEEK, Period, iso
from ..connection import connect
from ..pseudonyms import RealIds, shown_as
from .kept_rows import KeptRows

if TYPE_CHECKING:
    # It loads Numba and SciPy, which a question about one guild or player need not wait for.
    from ...analytics.network.encounters import Encounters, Links

log = logging.getLogger("guildgraph")

Names = str | Sequence[str] | None
"""One name or several. None stands for all."""

_PULL = 4 * WEEK
_BUSY_DAY = 10_000
"""Interactions on a day that is worth a pull of its own."""


def listed(names: Iterable[str] | str | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])


class World:
    """Reads one world whose loads have all finished. Times are seconds."""

    def __init__(self, database: Database, name: str) -> None:
        self.database = database
        self.name = name
        self.kept = KeptRows(database, name)
        self._state = _ready_state(database, name)
        self._numbering = Lock()
        self._known_links: dict[str, Links] = {}

    @property
    def version(self) -> Hashable:
        """It changes whenever the world's data does."""
        return self.name, self._state

    def check_unchanged(self) -> None:
        if worlds.read_state(self.database, self.name) != self._state:
            raise BusyError(f"World {self.name!r} was changed while it was being read. Try again.")

    @cached_property
    def nodes(self) -> pd.DataFrame:
        return players.read_nodes(self.database, self.name)

    @cached_property
    def players(self) -> "pd.Index[str]":
        """Every player's id, in order. `Ties` number players by their place here."""
        return self.nodes.index

    def numbers(self, ids: "pd.Series[str]") -> NDArray[np.int32]:
        # Pulls run in several threads, and pandas builds an index's table without a lock.
        with self._numbering:
            return self.players.get_indexer(pd.Index(ids)).astype(np.int32)

    @cached_property
    def activities(self) -> dict[str, Activity]:
        """The loaded ones."""
        return worlds.read_activities(self.database, self.name)

    @cached_property
    def combinations(self) -> dict[str, Activity]:
        return worlds.read_combinations(self.database, self.name, self.activities)

    @cached_property
    def extent(self) -> Period:
        """What all dated sources cover together. For a world without any, the undated second."""
        streams = (kept.PRESENCE, kept.SESSIONS, kept.ROSTER)
        extents = [worlds.read_extent(self.database, self.name, stream) for stream in streams]
        extents += [activity.extent for activity in self.activities.values()]
        dated = worlds.span(extent for extent in extents if extent and extent.start > UNDATED)
        return dated or Period(UNDATED, UNDATED + 1)

    def choose(self, names: Names, *, combined: bool = False) -> list[Activity]:
        """The named activities, or else the loaded ones and, if `combined`, their combinations."""
        if not self.activities:
            raise NoDataError(
                f"World {self.name!r} has no activities. Run `guildgraph load presence`, "
                "`load sessions` or `load interactions` first; presence in the open world ties "
                "nobody, so another game's zones need --zones."
            )
        known = self.activities | self.combinations
        names = listed(names) or list(known if combined else self.activities)
        for name in names:
            if name not in known:
                raise NoDataError(
                    f"World {self.name!r} has no activity {name!r}. It has: {', '.join(known)}."
                )
        return [known[name] for name in dict.fromkeys(names)]

    def detected(self, names: Names) -> list[Activity]:
        """The named activities, or else those with a detection, or else all."""
        chosen = self.choose(names, combined=True)
        return chosen if names else [each for each in chosen if self.run(each)] or chosen

    def first_time(self, activity: Activity, period: Period) -> int | None:
        """When the period's first encounter is, if it has one. Undated ties are in every period."""
        if activity.undated:
            return UNDATED
        seek = {"world": self.name, "start": period.start, "end": period.end}
        times = [
            record["time"]
            for each in activity.sources
            for name, held in (
                ("sessions", each.has_sessions),
                ("interactions", each.has_interactions),
            )
            if held
            for record in self.database.read(f"{name}.first", activity=each.name, **seek)
        ]
        for links in (self._links(each) for each in activity.sources if each.has_links):
            held = (links.start < period.end) & (links.end > period.start)
            times += [max(period.start, int(links.start[held].min()))] if held.any() else []
        return min(times, default=None)

    def encounters(
        self, activity: Activity, period: Period, advance: Advance = lambda seconds: None
    ) -> list["Encounters"]:
        """Those of each of its sources. A session counts at its last second."""
        from ...analytics.network.encounters import Encounters

        return [Encounters.join([*self._pull(each, period, advance)]) for each in activity.sources]

    def memberships(self, since: int = UNDATED) -> pd.DataFrame:
        """The `MEMBERSHIPS` that had not ended before `since`."""
        return read_memberships(self.database, self.name, since)[list(MEMBERSHIPS)]

    def memberships_known_at(self, moment: int, since: int) -> pd.DataFrame:
        """The same as earlier rows alone give them. Later ones may undo a recent departure."""
        start = max(moment - FLICKER_REACH, UNDATED) // DAY * DAY
        stored = self.memberships(min(since, start))
        replay = MembershipReplay(stored, start)
        for chunk in self.kept.guild_evidence(Period(start, moment)):
            replay.add(*(rows[rows["time"] < moment] for rows in chunk))
        known = pd.concat([stored[stored["end"] < start], replay.intervals()])
        return known[known["end"] >= since].sort_values(["player", "start"], ignore_index=True)

    def guilds_before(self, moment: int) -> "pd.Series[str]":
        """Each guilded player's guild in the last second of a period that ends at this moment."""
        held = self.memberships(since=moment).query("start < @moment")
        return held.set_index("player")["guild"]

    def online(self, period: Period) -> pd.DataFrame:
        """The `ONLINE` rows of every UTC day that the period touches."""
        return read_online(self.database, self.name, period)

    def coverage(self, period: Period) -> Coverage:
        return read_coverage(self.database, self.name, period)

    def gaps(self, stream: kept.Stream, period: Period) -> list[Period]:
        """Outages between sweeps of presence, or whole days without a row of another stream."""
        if stream == kept.PRESENCE:
            observed = self.coverage(period).observed
            starts, ends = observed["start"].tolist(), observed["end"].tolist()
        else:
            starts = [day for day in self.kept.counts(stream, period) if day != UNDATED]
            ends = [day + DAY for day in starts]
        return [Period(a, b) for a, b in zip(ends, starts[1:], strict=False) if a < b]

    def attributes(self) -> pd.DataFrame:
        """What `load players` loaded, indexed by player. Without any, it has no columns."""
        stored = self.kept.day(kept.PLAYERS, UNDATED)
        return (
            pd.DataFrame(index=self.players[:0]) if stored is None else stored.set_index("player")
        )

    def properties(self, keys: Sequence[str]) -> pd.DataFrame:
        """Properties of every Player node as they are now, indexed by player."""
        values = read_properties(self.database, self.name, keys)
        return pd.DataFrame(list(values.values()), list(values), list(keys)).sort_index()

    def shown(self, pseudonyms: bool) -> RealIds:
        """How results name players."""
        return shown_as(self.database, self.name, pseudonyms)

    def run(self, activity: Activity) -> runs.Run | None:
        return runs.read_run(self.database, self.name, activity.name)

    def history(self, activity: Activity) -> DetectionHistory:
        """The latest detection, which must have finished."""
        run = self.run(activity)
        what = f"activity {activity.name!r} of world {self.name!r}"
        if run is None:
            raise NoDataError(
                f"There are no communities for {what}. Run `guildgraph detect` first."
            )
        if not run.finished:
            raise NoDataError(
                f"The detection of {what} has not finished. Wait for it, or run "
                "`guildgraph detect` again to finish it."
            )
        if run.outdated_from is not None:
            log.warning(
                "The communities of %s are outdated from %s by later loads. "
                "Run `guildgraph detect` to redo them.",
                what,
                iso(run.outdated_from),
            )
        place = (self.database, self.name, activity.name)
        stored = runs.read_windows(*place, UNDATED, FOREVER), runs.read_stays(*place)
        if self.run(activity) != run:
            raise BusyError(f"A detection changed {what} while it was being read. Try again.")
        return DetectionHistory(run.options.method, run.outdated_from is not None, *stored)

    def _pull(self, activity: Activity, period: Period, advance: Advance) -> Iterator["Encounters"]:
        from ...analytics.network.encounters import Encounters

        if activity.has_links:
            yield Encounters(links=replace(self._links(activity), at=period.end))
        period = activity.extent if activity.undated else period.clip(activity.extent)
        start: int | None = period.start
        while start is not None:
            piece = Period(start, min(start + _PULL, period.end))
            if activity.has_sessions:
                played = read_played(self.database, self.name, activity.name, piece)
                players = self.numbers(played["player"])
                yield Encounters.of_sessions(played["run"], players, played["start"], played["end"])
            if activity.has_interactions:
                yield from self._interactions(activity, piece, advance)
            else:
                advance(piece.seconds)
            rest = Period(piece.end, period.end)
            start = self.first_time(activity, rest) if rest.seconds else None

    def _links(self, activity: Activity) -> "Links":
        from ...analytics.network.encounters import Links

        if activity.name not in self._known_links:
            rows = read_links(self.database, self.name, activity.name)
            self._known_links[activity.name] = Links.of(rows, self.numbers)
        return self._known_links[activity.name]

    def _interactions(
        self, activity: Activity, period: Period, advance: Advance
    ) -> Iterator["Encounters"]:
        """Two pulls at once, so that the server gathers one while Python unpacks the other."""
        from ...analytics.network.encounters import Encounters

        def pull(part: Period) -> Encounters:
            try:
                rows = read_ties(self.database, self.name, activity.name, part, numbers)
            except KeyError:
                self.check_unchanged()  # A load may have added a player meanwhile.
                raise
            advance(part.seconds)
            return Encounters(
                rows["time"], Ties.counted(rows["source"], rows["target"], rows["count"])
            )

        numbers = self._by_node
        counts = self.kept.counts(kept.interactions(activity.name), period)
        busy = [day for day, count in counts.items() if count >= _BUSY_DAY and day > period.start]
        parts = [Period(*ends) for ends in pairwise([period.start, *busy, period.end])]
        with ThreadPoolExecutor(2) as pool:
            yield from pool.map(pull, parts)

    @cached_property
    def _by_node(self) -> dict[str, int]:
        return {node: number for number, node in enumerate(self.nodes["node"].tolist())}


@contextmanager
def reading(name: str) -> Iterator[World]:
    """Read a world without locking it. If a load gets in between, the read fails."""
    world = World(connect(), name)
    yield world
    world.check_unchanged()


@contextmanager
def writing(name: str, results: Results) -> Iterator[tuple[World, Job]]:
    """Read a world and write one kind of results to it, with loads kept out meanwhile."""
    database = connect()
    with results_job(database, name, results) as job:
        yield World(database, name), job


def existing_state(database: Database, name: str) -> worlds.State:
    if state := worlds.read_state(database, name):
        return state
    others = ", ".join(worlds.read_states(database))
    advice = f"Choose one with --world: {others}." if others else "Run `guildgraph load` first."
    raise NoDataError(f"There is no world {name!r}. {advice}")


def _ready_state(database: Database, name: str) -> worlds.State:
    state = existing_state(database, name)
    if state.state != "ready":
        job = "load or correction" if state.state == "loading" else "drop"
        raise BusyError(
            f"A {job} of world {name!r} has not finished. "
            "Wait for it, or run it again to finish it."
        )
    return state
