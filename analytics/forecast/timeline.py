"""A history in numbers, summed by day.

Days are counted back from the forecast's moment, so every earlier scene stands at the same time of
day as the forecast itself.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...model.errors import NoDataError
from ...model.ties import UNIT
from ...model.time import DAY, Period
from ..network.session_ties import session_ties
from .history import History, reach

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

NONE = -1
"""The guild or community of a player who has none."""


@dataclass(frozen=True, slots=True)
class Layer:
    """One activity's ties, a row for each day and pair, by `day` (the second at which it starts).

    Directed ties count interactions. The others are hours in one session, and stand both ways.
    """

    name: str
    directed: bool
    hostile: bool
    day: Ints
    source: Ints
    target: Ints
    weight: Floats

    def matrix(self, period: Period, players: int) -> csr_array:
        rows = slice(*np.searchsorted(self.day, [period.start, period.end]))
        ends = (self.source[rows], self.target[rows])
        return csr_array((self.weight[rows], ends), shape=(players, players))


class Days(NamedTuple):
    """What players did, a row for each day and player, by `day`."""

    day: Ints
    player: Ints
    first: Ints
    last: Ints
    seconds: Ints
    interactions: Floats
    level: Ints


class Timeline:
    """Players and guilds are numbered in the order of their ids."""

    def __init__(self, history: History, horizon: int) -> None:
        self.moment, self.horizon = history.moment, horizon
        self.start = self.moment - reach(horizon) // DAY * DAY
        members, played, seen = history.memberships, history.played, history.sightings
        ids = [members["player"], played["player"], seen["player"]]
        ids += [rows[end] for rows in history.interactions.values() for end in ("source", "target")]
        self.players = pd.Index(pd.concat([each.drop_duplicates() for each in ids]).unique())
        self.players = self.players.sort_values()
        self.guilds = pd.Index(members["guild"].unique()).sort_values()

        spells = members.sort_values(["start", "player"])
        self.member = self._number(spells["player"])
        self.guild: Ints = self.guilds.get_indexer(pd.Index(spells["guild"]))
        self.joined, self.left = spells["start"].to_numpy(), spells["end"].to_numpy()
        self.returned: Flags = (
            spells.groupby("player")["guild"].shift() == spells["guild"]
        ).to_numpy()
        """The memberships in which a player came straight back to the guild they had left."""

        self.layers: list[Layer] = []
        acts = [self._acts(seen["time"], seen["player"], seen["seconds"], seen["level"])]
        if seen.empty:
            seconds = played["end"] - played["start"]
            acts.append(self._acts(played["end"] - 1, played["player"], seconds))
        for name, rows in sorted(history.interactions.items()):
            acts.append(self._acts(rows["time"], rows["source"], count=rows["count"]))
            source, target = acts[-1]["player"].to_numpy(), self._number(rows["target"])
            ties = rows["time"].to_numpy(), source, target, rows["count"].to_numpy()
            self._add_layer(name, True, name in history.hostile, *ties)
        for activity, rows in played.groupby("activity"):
            name = f"{activity} sessions" if activity in history.interactions else str(activity)
            self._add_sessions(name, activity in history.hostile, rows)

        self.days = self._by_day(pd.concat(acts, ignore_index=True))
        if not len(self.days.day):
            raise NoDataError(
                f"Nobody played from {Period(self.start, self.moment)}, so there is nothing to "
                "forecast from. Choose another moment with --to."
            )
        self._watch(history.observed)

    def guilds_at(self, moment: int) -> tuple[Ints, Ints]:
        """Each player's guild just before a moment, and since when."""
        held = (self.joined < moment) & (self.left >= moment)
        guild, since = np.full((2, len(self.players)), NONE, np.int64)
        guild[self.member[held]], since[self.member[held]] = self.guild[held], self.joined[held]
        return guild, since

    def days_in(self, period: Period) -> Days:
        """The rows of `days` for the days that start in a period."""
        rows = slice(*np.searchsorted(self.days.day, [period.start, period.end]))
        return Days._make(column[rows] for column in self.days)

    def seen_in(self, period: Period) -> Flags:
        """Who played in a period that starts with a day."""
        days = self.days_in(period)
        seen = np.zeros(len(self.players), np.bool_)
        seen[days.player[days.first < period.end]] = True
        return seen

    def clock(self, time: int | Ints) -> Floats:
        """Seconds for which the game had been watched by then. It stands still in an outage."""
        return np.asarray(np.interp(time, self._ticks, self._watched))

    def watched(self, period: Period) -> float:
        return float(self.clock(period.end) - self.clock(period.start))

    def has_seen_through(self, origin: int) -> bool:
        """Whether the horizon after `origin` has passed, and was watched for at least half."""
        ahead = Period(origin, origin + self.horizon)
        return ahead.end <= self.moment and self.watched(ahead) >= self.horizon / 2

    def days_before(self, origin: int, days: int) -> Period:
        """The whole days before `origin` that hold about this many days of watched time."""
        starts = np.arange(origin - DAY, self.start - 1, -DAY)
        enough = self.clock(origin) - self.clock(starts) >= (days - 0.5) * DAY
        return Period(int(starts[enough][0]) if enough.any() else self.start, origin)

    def _number(self, ids: "pd.Series[str]") -> Ints:
        codes, distinct = pd.factorize(ids)
        return np.asarray(self.players.get_indexer(distinct)[codes])

    def _day(self, time: Ints) -> Ints:
        return np.asarray(time - (time - self.moment) % DAY)

    def _acts(
        self,
        time: "pd.Series[int]",
        player: "pd.Series[str]",
        seconds: "pd.Series[int] | None" = None,
        level: "pd.Series[int] | None" = None,
        count: "pd.Series[float] | None" = None,
    ) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "time": time.to_numpy(),
                "player": self._number(player),
                "seconds": 0 if seconds is None else seconds.to_numpy(),
                "level": 0 if level is None else level.fillna(0).to_numpy(np.int64),
                "count": 0.0 if count is None else count.to_numpy(),
            }
        )

    def _by_day(self, acts: pd.DataFrame) -> Days:
        days = acts.groupby([self._day(acts["time"].to_numpy()), acts["player"]]).agg(
            first=("time", "min"),
            last=("time", "max"),
            seconds=("seconds", "sum"),
            interactions=("count", "sum"),
            level=("level", "max"),
        )
        days = days.rename_axis(["day", "player"]).reset_index()
        return Days._make(days[column].to_numpy() for column in Days._fields)

    def _add_sessions(self, name: str, hostile: bool, played: pd.DataFrame) -> None:
        run, start, end = (played[column].to_numpy() for column in ("run", "start", "end"))
        time, ties = session_ties(run, self._number(played["player"]), start, end)
        ends = np.array([ties.source, ties.target], np.int64)
        source, target = ends.ravel(), ends[::-1].ravel()
        hours = np.tile(ties.weight, 2) / (60 * UNIT)
        self._add_layer(name, False, hostile, np.tile(time, 2), source, target, hours)

    def _add_layer(
        self,
        name: str,
        directed: bool,
        hostile: bool,
        time: Ints,
        source: Ints,
        target: Ints,
        weight: Floats,
    ) -> None:
        tied = (source != target) & (time >= self.start)
        if not tied.any():
            return
        size = len(self.players)
        keys = ((time[tied] - self.start) // DAY * size + source[tied]) * size + target[tied]
        keys, row = np.unique(keys, return_inverse=True)
        day = self.start + keys // size**2 * DAY
        weight = np.bincount(row, weight[tied]).astype(np.float64)
        layer = Layer(name, directed, hostile, day, keys // size % size, keys % size, weight)
        self.layers.append(layer)

    def _watch(self, observed: pd.DataFrame) -> None:
        if observed.empty:
            # Logs do not say when they were kept, so a day without any act counts as an outage.
            acts = np.union1d(self.days.first, self.days.last)
            ends = np.append(acts[1:], self.moment)
            starts, ends = acts[ends - acts <= DAY], ends[ends - acts <= DAY]
        else:
            starts, ends = np.sort(observed["start"]), np.sort(observed["end"])
        stretches = np.column_stack([starts, ends]).clip(self.start, self.moment)
        self._ticks = np.append(self.start, stretches)
        lengths = np.diff(self._ticks, prepend=self.start)
        self._watched = np.cumsum(np.where(np.arange(len(lengths)) % 2, 0, lengths))
