"""The simulated world with wars, moves, leaders, feeders and newcomers planted in it.

It also has what misleads in real data: veterans who seldom log in, circular letters, an outage of
all logs, stand-ins, and trade between enemies.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator

from ...model.frames import TEXT
from ...model.ties import NONE
from ...model.time import HOUR, Period, to_datetime
from ..arrays import Ints
from .play import ZONES
from .population import TOP_LEVEL
from .world import SimulatedWorld

_RELATIONS = {"war": 2, "farming": 2, "partners": 2}
_MOVES = {"merged": 2, "poached": 2, "split": 1, "renamed": 1, "collapsed": 1}
"""How many guilds each takes. A small world gets as many of these as it has guilds for."""
_MOVING_SHARE = {"merged": 0.95, "poached": 0.3, "split": 0.4, "renamed": 1, "collapsed": 0.95}
_LEAST_MEMBERS = 12
_LEAST_DAYS = 14
_FOLLOWERS = 5
_FEEDERS = 5
_RING = 3
_RETENTION = {True: 0.85, False: 0.15}
"""A newcomer's chance of staying, by whether they find company."""
_STARTING_ZONE = "Durotar"
_STAND_INS = 0.06
"""The chance that a stranger takes a player's place in the arena for a night."""


class EventfulWorld(SimulatedWorld):
    """What is planted is in `relations`, `moves`, `leaders`, `feeders` and `newcomers`.

    `veterans` and `heralds`, who send circulars, are neither newcomers nor leaders.
    """

    def __init__(self, players: int = 600, days: int = 21, seed: int = 0) -> None:
        super().__init__(players, days, seed)
        random = self._random("events")
        # Events change the population's own arrays.
        self._guild, self._rate = self._population.guild, self._population.play_rate
        self._extra: list[tuple[str, Ints, Ints, float, int]] = []
        """Activity, sources, targets, interactions a day among them, and the first day."""
        self._online = np.zeros(self._rate.shape, np.bool_)
        self._founded = self._population.guilds
        noon = self._day_start(days - 13) + 8 * HOUR
        self.blackout = Period(noon, noon + 20 * HOUR if days >= _LEAST_DAYS else noon)
        """When nothing was recorded, in the week before the last."""

        sizes = np.bincount(self._guild[days // 2] + 1)[1:]
        free = [x for x in np.argsort(-sizes, kind="stable").tolist() if sizes[x] >= _LEAST_MEMBERS]
        taken = {}
        for role, count in (_RELATIONS | _MOVES).items():
            if days >= _LEAST_DAYS and len(free) >= count:
                taken[role], free = free[:count], free[count:]
        relations = [self._plant_relation(x, *taken[x]) for x in _RELATIONS if x in taken]
        moves = [self._plant_move(x, taken[x], random) for x in _MOVES if x in taken]
        leaders = [self._plant_leader(guild, random) for guild in taken.get("partners", [])]
        self.relations = pd.DataFrame(relations, columns=["guild", "other", "relation"])
        self.moves = pd.DataFrame(moves, columns=["guild", "other", "event"])
        self.leaders = pd.DataFrame(leaders, columns=["guild", "player", "followers"])
        self.newcomers = self._plant_newcomers(random)
        self.feeders = self._plant_feeders(random)
        self.veterans = self._plant_veterans(random)
        self.heralds = [x for guild in taken.get("war", []) for x in self._plant_herald(guild)]

    def presence_days(self) -> Iterator[pd.DataFrame]:
        """Newcomers and veterans spend an hour in the open world on each day that they play."""
        for day, rows in enumerate(super().presence_days()):
            sweeps = rows["time"].dt.floor("10min").drop_duplicates()
            midnight = pd.Timestamp(self._day_start(day), unit="s", tz="UTC").normalize()
            sweeps = sweeps[sweeps >= midnight + pd.Timedelta(seconds=15 * HOUR)].head(6)
            player = np.flatnonzero(self._online[day])
            columns = {
                "player": self._ids[player],
                "guild": self._guild_names[self._guild[day, player]],
            }
            old = self._ids[player].isin(self.veterans)
            zone, level = np.where(old, ZONES[0], _STARTING_ZONE), np.where(old, TOP_LEVEL, 1)
            new = pd.DataFrame(columns).assign(zone=zone, level=level).merge(sweeps, how="cross")
            both = pd.concat([rows, new]) if len(new) else rows
            yield self._drop_blackout(both, "time")

    @cached_property
    def messages(self) -> pd.DataFrame:
        return self._with_extra("messages", super().messages)

    @cached_property
    def attacks(self) -> pd.DataFrame:
        usual = super().attacks
        return self._with_extra("attacks", usual[~usual["target"].isin(self.newcomers["player"])])

    @cached_property
    def trades(self) -> pd.DataFrame:
        """time, source, target."""

        def draw(day: int, random: Generator) -> tuple[Ints, Ints]:
            playing = np.flatnonzero(self._rate[day] > 0)
            source = self._population.draw_actors(day, 0.3, random)
            target = random.choice(playing, len(source)) if len(source) else source
            return source[source != target], target[source != target]

        return self._with_extra("trades", self._interactions("trades", draw))

    @cached_property
    def matches(self) -> pd.DataFrame:
        rows, random = super().matches, self._random("stand-ins")
        steady = np.setdiff1d(np.flatnonzero((self._rate > 0).all(axis=0)), self._ladder)
        player = rows["player"].to_numpy(object, copy=True)
        for night in rows.groupby(rows["start"].dt.day_of_year).indices.values():
            regulars = np.unique(player[night])
            absent = regulars[random.random(len(regulars)) < _STAND_INS]
            stand_in = dict(zip(absent, self._ids[random.permutation(steady)], strict=False))
            player[night] = [stand_in.get(each, each) for each in player[night]]
        return self._drop_blackout(rows.assign(player=pd.array(player, TEXT)), "start")

    def _with_extra(self, activity: str, usual: pd.DataFrame) -> pd.DataFrame:
        def draw(day: int, random: Generator) -> tuple[Ints, Ints]:
            ends = [np.empty((2, 0), np.int64)]
            playing = (self._rate[day] > 0) | self._online[day]
            for planted, sources, targets, rate, since in self._extra:
                if planted == activity and day >= since:
                    count = random.poisson(rate)
                    ends.append(np.stack([random.choice(x, count) for x in (sources, targets)]))
            source, target = np.hstack(ends)
            sent = playing[source] & playing[target] & (source != target)
            return source[sent], target[sent]

        both = pd.concat([usual, self._interactions(f"planted {activity}", draw)])
        return self._drop_blackout(both, "time")

    def _drop_blackout(self, rows: pd.DataFrame, time: str) -> pd.DataFrame:
        start, end = map(to_datetime, (self.blackout.start, self.blackout.end))
        rows = rows[~rows[time].between(start, end, inclusive="left")]
        return rows.sort_values(time, kind="stable", ignore_index=True)

    def _plant(
        self, activity: str, sources: Ints, targets: Ints, rate: float, since: int = 0
    ) -> None:
        if len(sources) and len(targets):
            self._extra.append((activity, sources, targets, rate, since))

    def _steady_members(self, guild: int) -> Ints:
        """The members who are in it throughout, and play on most days."""
        playing = (self._rate > 0).mean(axis=0) > 0.7
        return np.flatnonzero((self._guild == guild).all(axis=0) & playing)

    def _plant_relation(self, relation: str, guild: int, other: int) -> tuple[str, str, str]:
        """The war breaks out in the last week. The other relations are there from the start."""
        one, two = self._steady_members(guild), self._steady_members(other)
        activity = "messages" if relation == "partners" else "attacks"
        since, rate = self.days - 6 if relation == "war" else 0, (len(one) + len(two)) / 5
        self._plant(activity, one, two, rate, since)
        if relation != "farming":
            self._plant(activity, two, one, rate, since)
        if relation == "war":
            self._plant("trades", one, two, rate)
            self._plant("trades", two, one, rate)
        return self._guild_names[guild], self._guild_names[other], relation

    def _plant_move(
        self, event: str, guilds: list[int], random: Generator
    ) -> tuple[str, str | None, str]:
        """One player goes two days before the rest. A merger falls in the last week."""
        day = self.days - 5 if event == "merged" else self.days // 2
        guild, other = guilds[-1], guilds[0] if len(guilds) > 1 else NONE
        if event in ("split", "renamed"):
            other, self._founded = self._founded, self._founded + 1
        members = random.permutation(np.flatnonzero(self._guild[day] == guild))
        movers = members[: round(_MOVING_SHARE[event] * len(members))]
        if _MOVING_SHARE[event] > 0.5:
            later = self._guild[day:]
            later[later == guild] = other
        self._guild[day:, movers] = other
        if event != "renamed":
            self._guild[day - 2 :, movers[0]] = other
        return self._guild_names[guild], self._guild_names[other] or None, event

    def _plant_leader(self, guild: int, random: Generator) -> tuple[str, str, list[str]]:
        members = self._steady_members(guild)
        leader, followers = np.split(random.permutation(members)[: 1 + _FOLLOWERS], [1])
        self._plant("messages", followers, leader, 6 * len(followers))
        self._plant("messages", leader, followers, 6 * len(followers))
        self._plant("messages", leader, members, 2 * len(members))
        return self._guild_names[guild], "".join(self._ids[leader]), self._ids[followers].tolist()

    def _plant_newcomers(self, random: Generator) -> pd.DataFrame:
        """Those without a guild arrive after the first week, and every other one finds company."""
        guildless = (self._guild[0] == NONE) & (self.days >= _LEAST_DAYS)
        players = random.permutation(np.flatnonzero(guildless))[: guildless.sum() * 2 // 3]
        self._rate[:, players], self._guild[:, players] = 0, NONE
        hosts = np.flatnonzero((self._rate > 0).all(axis=0) & (self._guild[-1] != NONE))
        rows = []
        for number, player in enumerate(players):
            day, company = int(random.integers(8, max(12, self.days - 9))), bool(number % 2)
            stays = random.random() < _RETENTION[company]
            self._online[day : None if stays else day + 3, player] = True
            if company and len(hosts):
                host = random.choice(hosts, 1)
                self._plant("messages", np.array([player]), host, 3, day)
                if number % 4 == 1:
                    self._guild[day + 1 :, player] = self._guild[day + 1 :, host[0]]
            rows.append((self._ids[player], company, stays))
        return pd.DataFrame(rows, columns=["player", "company", "stays"])

    def _plant_veterans(self, random: Generator) -> list[str]:
        """Half of the others without a guild are away but for two days after the first week."""
        guildless = (self._guild[0] == NONE) & ~self._online.any(axis=0)
        guildless &= ~self._ids.isin(self.feeders.to_numpy().ravel()) & (self.days >= _LEAST_DAYS)
        players = np.flatnonzero(guildless)[::2]
        self._rate[:, players], self._guild[:, players] = 0, NONE
        for player in players:
            self._online[random.integers(9, self.days, 2), player] = True
        return self._ids[players].tolist()

    def _plant_herald(self, guild: int) -> list[str]:
        members = self._steady_members(guild)
        self._plant("messages", members[:1], members, 3 * len(members))
        return self._ids[members[:1]].tolist()

    def _plant_feeders(self, random: Generator) -> pd.DataFrame:
        """The first few share their recipient, and so make a ring."""
        steady = random.permutation(np.flatnonzero((self._rate > 0).all(axis=0)))
        count = min(_FEEDERS, len(steady) // 20)
        feeders, recipients = steady[:count], steady[count : 2 * count].copy()
        recipients[:_RING] = recipients[:1]
        for pair in np.stack([feeders, recipients], axis=1):
            self._plant("trades", pair[:1], pair[1:], 2)
        return pd.DataFrame({"player": self._ids[feeders], "recipient": self._ids[recipients]})
