"""The world as it looked at one moment: guilds, and the last week's play and ties."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ...model.frames import TEXT
from ...model.ties import NONE
from ...model.time import DAY, HOUR, MINUTE, Period
from ..compiled import Flags, Floats, Int64s
from ..network.adjacency import owners, unweighted
from ..network.network import Layer, Network
from .timeline import Timeline

_KEPT_TIES = 250_000


@dataclass(frozen=True, slots=True)
class RecentTies:
    """An activity's ties in the last week and the last two days, from row to column."""

    layer: Layer
    week: csr_array
    lately: csr_array

    def either_way(self, ties: csr_array) -> csr_array:
        return ties + ties.T if self.layer.directed else ties


class Snapshot:
    """Nothing here depends on what happened from `origin` on. Spans of time skip outages."""

    def __init__(self, timeline: Timeline, origin: int) -> None:
        self.timeline, self.origin = timeline, origin
        self.end = origin + timeline.horizon
        self.week, self.lately = timeline.days_before(origin, 7), timeline.days_before(origin, 2)
        self.guild = timeline.guilds_at(origin)
        self.members = indicator(self.guild, len(timeline.guilds))
        self.size: Floats = self.members.sum(axis=0)
        self.relative_size: Floats = self.size / self.size.max(initial=1)
        self.fullness = self.relative_size**8
        """Near one only for the very largest guilds, which are full where sizes are capped."""
        self.active = timeline.seen_in(self.week)
        self.names = np.append(timeline.guilds.to_numpy(object), "")
        """Guilds' ids by number, and empty text for `NONE`."""

    @cached_property
    def _weeks(self) -> list[Layer]:
        return [layer.during(self.week) for layer in self.timeline.layers]

    @cached_property
    def network(self) -> Network:
        guilds = pd.Series(self.names[self.guild], self.timeline.players, TEXT)
        return Network(guilds.mask(self.guild == NONE), []).with_layers(self._weeks)

    @cached_property
    def ties(self) -> list[RecentTies]:
        return [RecentTies(x, _strength(x), _strength(x.during(self.lately))) for x in self._weeks]

    @cached_property
    def friendly(self) -> csr_array:
        """Square roots let many contacts outweigh one busy pair, and put activities on a par."""
        roots = (x.either_way(x.week).sqrt() for x in self.ties if not x.layer.hostile)
        return sum(roots, csr_array((len(self.guild), len(self.guild))))

    def free_large_ties(self) -> None:
        """They take most of a forecast's memory, and are worked out again if they are needed."""
        if sum(each.week.nnz for each in self.ties) > _KEPT_TIES:
            for name in ("_weeks", "network", "ties", "friendly"):
                vars(self).pop(name, None)

    @cached_property
    def idle_days(self) -> Floats:
        """Watched days since each player was last seen, or since the history's start."""
        days = self.timeline.days_in(Period(end=self.origin))
        last = np.zeros(len(self.guild), np.int64)
        np.maximum.at(last, days.player, days.last)
        return (self.timeline.watched_by(self.origin) - self.timeline.watched_by(last)) / DAY

    @cached_property
    def arrived(self) -> Int64s:
        """When each player was first seen, or the origin if never."""
        days = self.timeline.days_in(Period(end=self.origin))
        first = np.full(len(self.guild), self.origin, np.int64)
        np.minimum.at(first, days.player, days.first)
        return first

    @cached_property
    def days_played(self) -> Floats:
        """On how many of seven days each player plays, going by the last week."""
        days = self.timeline.days_in(self.week)
        played = np.bincount(days.player, minlength=len(self.guild))
        return played * 7 / max(len(pd.unique(days.day)), 1)

    @cached_property
    def established(self) -> Flags:
        """Active players who played on a quarter of the days, and on three of six or more."""
        days = self.timeline.days_in(Period(end=self.origin))
        played = np.bincount(days.player, minlength=len(self.guild))
        count = len(pd.unique(days.day))
        return np.asarray(self.active & (played >= max(min(3, count / 2), count / 4)))

    @cached_property
    def guild_contacts(self) -> Floats:
        return self.with_mates(unweighted(self.friendly))

    @cached_property
    def stake(self) -> tuple[str, Floats]:
        """Each player's play in the last week, and its unit: `hours`, or else `interactions`."""
        days = self.timeline.days_in(self.week)
        timed = days.seconds.any()
        unit, play = (
            ("hours", days.seconds / HOUR) if timed else ("interactions", days.interactions)
        )
        return unit, np.bincount(days.player, play, len(self.guild)).astype(np.float64)

    def play(self, period: Period) -> Floats:
        """The log of each player's interactions plus quarter-hours online, per watched day."""
        days = self.timeline.days_in(period)
        play = np.bincount(days.player, days.interactions + days.seconds / 900, len(self.guild))
        return np.log1p(play / max(self.timeline.watched(period) / DAY, 0.5))

    def departures(self, fade_days: float) -> csr_array:
        """Past departures of players (rows) from guilds, fading with age. Returns do not count."""
        timeline = self.timeline
        gone = (timeline.left < self.origin) & (self.guild[timeline.member] != timeline.guild)
        return self._fading(gone, timeline.left, fade_days)

    def arrivals(self, fade_days: float) -> csr_array:
        """Past joins, likewise. Neither a return nor a guild held when first known is one."""
        timeline = self.timeline
        first_known = np.maximum(self.arrived[timeline.member], timeline.joined[:1])
        joined = (timeline.joined < self.origin) & (timeline.joined > first_known)
        return self._fading(joined & ~timeline.returned, timeline.joined, fade_days)

    def returns(self, fade_days: float) -> csr_array:
        timeline = self.timeline
        returned = timeline.returned & (timeline.joined < self.origin)
        return self._fading(returned, timeline.joined, fade_days)

    def _fading(self, spells: Flags, time: Int64s, fade_days: float) -> csr_array:
        timeline = self.timeline
        age = (timeline.watched_by(self.origin) - timeline.watched_by(time[spells])) / DAY
        where = (timeline.member[spells], timeline.guild[spells])
        faded = csr_array((np.exp(-age / fade_days), where), shape=self.members.shape)
        faded.data = faded.data.clip(max=1)
        return faded

    def total(self, values: ArrayLike) -> Floats:
        """The sum of a value over each guild's members."""
        return np.asarray(self.members.T @ np.asarray(values, np.float64))

    def per_guild(self, values: ArrayLike) -> Floats:
        """The mean of a value over each guild's members."""
        return np.asarray(self.total(values) / self.size.clip(min=1))

    def per_member(self, values: Floats) -> Floats:
        """A value of guilds as one of their members, zero for other players."""
        return np.append(values, 0.0)[self.guild]

    def among_mates(self, values: Floats) -> Floats:
        """For each member, the mean of a value in their guild."""
        return self.per_member(self.per_guild(values))

    def of_own_guild(self, by_guild: csr_array) -> Floats:
        """Of a value by player and guild, that of the player's own guild."""
        return np.asarray(by_guild.multiply(self.members).sum(axis=1))

    def strongest_rival(self, by_guild: csr_array, larger: bool = False) -> tuple[Floats, Int64s]:
        """Of a value by player and guild, the greatest of another (or larger) guild, and whose."""
        cells = by_guild.tocoo()
        other = cells.col != self.guild[cells.row]
        if larger:
            other &= self.size[cells.col] > self.per_member(self.size)[cells.row]
        row, guild, value = cells.row[other], cells.col[other], cells.data[other]
        greatest, rival = np.zeros(len(self.guild)), np.full(len(self.guild), NONE)
        np.maximum.at(greatest, row, value)
        np.maximum.at(rival, row, np.where(value == greatest[row], guild, NONE))
        return greatest, rival

    def with_mates(self, ties: csr_array) -> Floats:
        """Each player's sum of ties to members of their own guild."""
        player = owners(ties)
        inside = (self.guild[player] == self.guild[ties.indices]) & (self.guild[player] != NONE)
        return np.bincount(player, ties.data * inside, len(self.guild)).astype(np.float64)


def indicator(group: Int64s, groups: int) -> csr_array:
    """A row for each player, with a one in the column of their group."""
    (players,) = np.nonzero(group != NONE)
    ones = np.ones(len(players))
    return csr_array((ones, (players, group[players])), shape=(len(group), groups))


def _strength(layer: Layer) -> csr_array:
    """An hour together counts as one interaction."""
    return layer.outgoing if layer.directed else layer.outgoing * (MINUTE / HOUR)
