"""A history in numbers, summed by day.

Days are counted back from the forecast's moment, so every earlier snapshot stands at the same time
of day as the forecast itself.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...model.errors import NoDataError
from ...model.frames import TEXT
from ...model.ties import NONE, Ties, Unit
from ...model.time import DAY, FOREVER, Period
from ..accounts import account_numbers, with_accounts
from ..communities.options import DetectionOptions
from ..compiled import Flags, Floats, Int64s
from ..network.encounters import Encounters, Links
from ..network.network import Layer
from .history import History, reach


class Days(NamedTuple):
    """What players did, a row for each day and player, by `day`."""

    day: Int64s
    player: Int64s
    first: Int64s
    last: Int64s
    seconds: Int64s
    interactions: Floats
    level: Int64s


class Timeline:
    """Players and guilds are numbered in the order of their ids."""

    def __init__(self, history: History, horizon: int, seed: int) -> None:
        self.moment, self.horizon = history.moment, horizon
        self.start = self.moment - reach(horizon) // DAY * DAY
        members, played, seen = history.memberships, history.played, history.sightings
        ids = [members["player"], played["player"], seen["player"]]
        pairs = [*history.interactions.values(), *history.links.values()]
        ids += [rows[end] for rows in pairs for end in ("source", "target")]
        self.players = pd.Index(pd.concat([x.drop_duplicates().astype(TEXT) for x in ids]).unique())
        self.players = self.players.sort_values()
        self.account = account_numbers(self.players, history.accounts)
        self.guilds = pd.Index(members["guild"].unique()).sort_values()

        spells = members.sort_values(["start", "player"])
        self.member = self._number(spells["player"])
        self.guild: Int64s = self.guilds.get_indexer(pd.Index(spells["guild"]))
        self.joined, self.left = spells["start"].to_numpy(), spells["end"].to_numpy()
        self.returned: Flags = (
            spells.groupby("player")["guild"].shift() == spells["guild"]
        ).to_numpy()
        """The memberships in which a player came straight back to the guild they had left."""

        dated: list[tuple[str, str, Unit, Encounters]] = []
        sessions = played.assign(time=played["end"] - 1, seconds=played["end"] - played["start"])
        own = sessions if seen.empty else seen
        acts = [own.assign(player=self._number(own["player"]))]
        for name, rows in sorted(history.interactions.items()):
            rows = rows if rows["time"].is_monotonic_increasing else rows.sort_values("time")
            ties = Ties.counted(
                self._number(rows["source"]), self._number(rows["target"]), rows["count"]
            )
            acts.append(rows[["time", "count"]].assign(player=ties.source))
            links = (
                Links.of(history.links[name], self._number) if name in history.links else Links()
            )
            met = Encounters(rows["time"].to_numpy(), ties, links=links)
            dated.append((name, name, "interactions", met))
        for activity, rows in played.groupby("activity"):
            name = f"{activity} sessions" if activity in history.interactions else str(activity)
            players = self._number(rows["player"])
            times = rows["start"], rows["end"]
            met = Encounters.of_sessions(rows["run"], players, *times, rows["certainty"])
            dated.append((name, str(activity), "minutes", met))
        detection = DetectionOptions(seed=seed)
        layers = (
            Layer(name, self.players, [met], unit, activity in history.hostile, detection)
            for name, activity, unit, met in dated
        )
        self.layers = [x for x in layers if len(x.encounters[0].ties) or len(x.members)]

        self.days = self._by_day(acts)
        if not len(self.days.day):
            raise NoDataError(
                f"Nobody played from {Period(self.start, self.moment)}, so there is nothing to "
                "forecast from. Choose another moment with --to."
            )
        self._watch(history.observed)
        self._guilds: dict[int, Int64s] = {}

    def guilds_at(self, moment: int) -> Int64s:
        """Each player's guild just before a moment."""
        if moment not in self._guilds:
            self._guilds[moment] = self.of_membership(self.guild, moment)
        return self._guilds[moment]

    def of_membership(self, values: Int64s, moment: int) -> Int64s:
        """For each player, the value of the membership that they held just before a moment."""
        held = (self.joined < moment) & (self.left >= moment)
        found = np.full(len(self.players), NONE, np.int64)
        found[self.member[held]] = values[held]
        return found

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

    def account_seen_in(self, period: Period) -> Flags:
        return with_accounts(self.seen_in(period), self.account)

    def watched_by(self, time: int | Int64s) -> Floats:
        """Seconds for which the game had been watched by then. It stands still in an outage."""
        return np.asarray(np.interp(time, self._ticks, self._watched))

    def watched(self, period: Period) -> float:
        return float(self.watched_by(period.end) - self.watched_by(period.start))

    def has_seen_through(self, origin: int) -> bool:
        """Whether the horizon after `origin` has passed, and was watched for at least half."""
        ahead = Period(origin, origin + self.horizon)
        return ahead.end <= self.moment and self.watched(ahead) >= self.horizon / 2

    def days_before(self, origin: int, days: int) -> Period:
        """The whole days before `origin` that hold about this many days of watched time."""
        starts = np.arange(origin - DAY, self.start - 1, -DAY)
        enough = self.watched_by(origin) - self.watched_by(starts) >= (days - 0.5) * DAY
        return Period(int(starts[enough][0]) if enough.any() else self.start, origin)

    def _number(self, ids: "pd.Series[str]") -> Int64s:
        codes, distinct = pd.factorize(ids)
        return np.asarray(self.players.get_indexer(distinct)[codes])

    def _by_day(self, parts: list[pd.DataFrame]) -> Days:
        """Each part has `time`, `player` as a number, and any of `seconds`, `count` and `level`."""

        def column(name: str) -> Floats:
            own = (x[name].fillna(0) if name in x else np.zeros(len(x)) for x in parts)
            return np.concatenate([np.asarray(each, np.float64) for each in own])

        time, players = column("time").astype(np.int64), len(self.players)
        day = time - (time - self.moment) % DAY
        row, cells = pd.factorize(day * players + column("player").astype(np.int64), sort=True)
        first, (last, level) = np.full(len(cells), FOREVER), np.zeros((2, len(cells)), np.int64)
        np.minimum.at(first, row, time)
        np.maximum.at(last, row, time)
        np.maximum.at(level, row, column("level").astype(np.int64))
        seconds = np.bincount(row, column("seconds")).astype(np.int64)
        count = np.bincount(row, column("count")).astype(np.float64)
        day, player = np.divmod(cells, players)
        return Days(day, player, first, last, seconds, count, level)

    def _watch(self, observed: pd.DataFrame) -> None:
        if observed.empty:
            # Logs do not say when they were kept, so a day without any act counts as an outage.
            acts = np.sort(np.concatenate([self.days.first, self.days.last, [self.moment]]))
            (gaps,) = np.nonzero(np.diff(acts) > DAY)
            starts, ends = acts[np.append(0, gaps + 1)], acts[np.append(gaps, -1)]
        else:
            starts, ends = np.sort(observed["start"]), np.sort(observed["end"])
        stretches = np.column_stack([starts, ends]).clip(self.start, self.moment)
        self._ticks = np.append(self.start, stretches)
        lengths = np.diff(self._ticks, prepend=self.start)
        self._watched = np.cumsum(np.where(np.arange(len(lengths)) % 2, 0, lengths))
