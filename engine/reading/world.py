"""A world's players, activities and extent, at one revision of its data."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from threading import Lock

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...cypher import kept, players, worlds
from ...cypher.database import Database
from ...cypher.worlds import Activity
from ...model.errors import BusyError, NoDataError
from ...model.time import UNDATED, Period
from ..connection import connect
from .kept_rows import KeptRows

Names = str | Sequence[str] | None
"""One name or several. None stands for all."""


def listed(names: Iterable[str] | str | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])


class World:
    """Reads one world whose loads have all finished. Times are seconds."""

    def __init__(self, database: Database, name: str) -> None:
        self.database = database
        self.name = name
        self.kept = KeptRows(database, name)
        self.state = _ready_state(database, name)
        self._numbering = Lock()

    @property
    def version(self) -> Hashable:
        """It changes whenever the world's data does."""
        return self.name, self.state

    @property
    def is_dated(self) -> bool:
        return self.extent.start != UNDATED

    def check_unchanged(self) -> None:
        if worlds.read_state(self.database, self.name) != self.state:
            raise BusyError(f"World {self.name!r} was changed while it was being read. Try again.")

    @cached_property
    def nodes(self) -> pd.DataFrame:
        return players.read_nodes(self.database, self.name)

    @cached_property
    def players(self) -> "pd.Index[str]":
        """Every player's id, in order. `Ties` number players by their place here."""
        return self.nodes.index

    def numbers(self, ids: "pd.Series[str]") -> NDArray[np.int32]:
        codes, distinct = pd.factorize(ids, use_na_sentinel=False)
        # Pulls run in several threads, and pandas builds an index's table without a lock.
        with self._numbering:
            return self.players.get_indexer(pd.Index(distinct)).astype(np.int32)[codes]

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

    def streams(self, names: Names = None) -> list[kept.Stream]:
        """Those that hold the play of the named activities, or else all play."""
        chosen = self.choose(names) if names else self.activities.values()
        sources = [source for each in chosen for source in each.sources]
        in_groups = not names or any(each.has_sessions for each in sources)
        of_pairs = (kept.interactions(each.name) for each in sources if each.has_interactions)
        return [*[kept.PRESENCE, kept.SESSIONS] * in_groups, *of_pairs]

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


@contextmanager
def reading(name: str, *, writes: bool = False) -> Iterator[World]:
    """Read a world without locking it. If a load gets in between, the read fails."""
    world = World(connect(writes=writes), name)
    yield world
    world.check_unchanged()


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
