"""Reading what the questions about guilds and players need, once for all of them."""

from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd

from ...analytics.communities.options import DetectionOptions
from ...analytics.guilds import changes
from ...analytics.guilds.active import ActiveDays
from ...analytics.guilds.moves import find_moves
from ...analytics.guilds.newcomers import Newcomers, find_newcomers
from ...analytics.guilds.relations import Relations
from ...analytics.network.network import Network
from ...cypher import kept
from ...cypher.worlds import span
from ...model.errors import NoDataError
from ...model.tables import with_datetimes
from ...model.time import DAY, UNDATED, WEEK, Period
from .active import read_active_days
from .scope import read_network
from .world import Names, World

RECENT = 4 * WEEK
"""What questions about the present look at if no start is given."""


class GuildQuestions:
    def __init__(
        self, world: World, asked: Period, activities: Names = None, whole: Network | None = None
    ) -> None:
        """`whole` is the network of all time up to the period's end, if that is already read."""
        self.world, self._asked, self._activities = world, asked, activities
        self._whole = whole
        self.period = self._within(world.extent)

    @cached_property
    def recent(self) -> Period:
        """The period, or its last weeks of play if it has no start. Rosters may run on later."""
        extents = (x.extent for x in self.world.choose(self._activities) if not x.undated)
        period = self._within(span(extents) or Period(UNDATED, UNDATED + 1))
        return period if self._asked.start else period.clip(Period(period.end - RECENT))

    @cached_property
    def memberships(self) -> pd.DataFrame:
        return self.world.memberships()

    @cached_property
    def active(self) -> ActiveDays:
        return read_active_days(self.world, Period(end=self.period.end))

    def network(self, start: int, *, with_hostile: bool = True) -> Network:
        period, options = Period(max(start, UNDATED), self._asked.end), DetectionOptions()
        if self._whole and with_hostile:
            return self._whole.since(period.start)
        return read_network(
            self.world, period, self._activities, options, with_hostile=with_hostile
        )

    @property
    def has_guilds(self) -> bool:
        return bool((self.memberships["start"] < self._asked.end).any())

    def need_guilds(self, what: str) -> None:
        if not self.has_guilds:
            raise NoDataError(
                f"{what} needs guilds, and nobody has one in this period. Run `guildgraph load "
                "roster` first, or `load presence` on a file with a guild column."
            )

    def relations(self, network: Network, end: int) -> Relations:
        spells = self.memberships[self.memberships["start"] < self._asked.end]
        joined = (
            spells.groupby("player")["start"].max().reindex(network.players, fill_value=UNDATED)
        )
        # The first roster does not say since when its members have been there.
        return Relations(network, np.where(joined > spells["start"].min(), joined, UNDATED), end)

    def current_relations(self) -> tuple[Network, pd.DataFrame]:
        """Those of the `recent` period, and the network that they were found in."""
        period = self.recent
        network = self.network(min(period.start, period.end - RECENT))
        return network, self.relations(network, period.end).current(period).reset_index(drop=True)

    @cached_property
    def moves(self) -> pd.DataFrame:
        """All up to the period's end."""
        has_roster = self.world.kept.counts(kept.ROSTER, Period(UNDATED + DAY))
        return find_moves(self.memberships, self.period.end, None if has_roster else self.active)

    def newcomers(self, network: Network, start: int) -> Newcomers:
        period = Period(start, self.period.end)
        return find_newcomers(network, self.active, self.memberships, period)

    @property
    def last_week(self) -> Period:
        if self.period.end == UNDATED + 1:
            raise NoDataError("Changes need times, and this world's data has none.")
        return Period(self.period.end - WEEK, self.period.end)

    def changes(self) -> pd.DataFrame:
        week, network = self.last_week, self._read_whole()
        found = [*changes.in_players(self.active, week)]
        if new := self._latest_newcomers:
            found += changes.in_newcomers(new.players, week, int(new.counted_from.timestamp()))
        if (self.memberships["start"] < week.end).any():
            found += changes.in_moves(self.moves, week)
            if network:
                found += changes.in_relations(self.relations(network, week.end))
            found += changes.in_guilds(self.active, self.memberships, week)
        return changes.as_table(found)

    def overview(self) -> dict[str, pd.DataFrame]:
        """What pages open with: the tables of the questions that this world can answer."""
        tables, network = {}, self._read_whole()
        if self.period.end > UNDATED + 1:
            tables["changes"] = self.changes()
            if new := self._latest_newcomers:
                tables["newcomers"] = with_datetimes(new.players, "last_active", "arrived")
            if self.has_guilds:
                moves = self.moves[self.moves["at"] >= self.period.start]
                tables["moves"] = with_datetimes(moves, "at")
        if network and self.has_guilds:
            tables["relations"] = with_datetimes(self.current_relations()[1], "since")
        return tables

    @cached_property
    def _latest_newcomers(self) -> Newcomers | None:
        """Of the last two weeks."""
        network = self._read_whole()
        if network and network.together and len(self.active.recorded) > 7:
            return self.newcomers(network, self.last_week.start - WEEK)
        return None

    def _read_whole(self) -> Network | None:
        if self._whole is None and self.world.activities:
            self.world.choose(self._activities)  # A mistyped name is no quiet period.
            with suppress(NoDataError):
                self._whole = self.network(UNDATED)
        return self._whole

    def _within(self, data: Period) -> Period:
        period = data if data.end == UNDATED + 1 else self._asked.clip(data)
        if not period.seconds:
            raise NoDataError(
                f"There is no data from {self._asked}. Change --from and --to: the data of world "
                f"{self.world.name!r} runs from {data}."
            )
        return period
