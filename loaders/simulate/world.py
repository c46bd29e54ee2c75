"""The simulated world as the frames that a user would load, beside what was planted in it."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import get_args

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

from ...model import limits
from ...model.errors import LimitError, UsageError
from ...model.frames import TEXT
from ...model.tables import NO_GUILD
from ...model.ties import NONE
from ...model.time import DAY, HOUR, MINUTE, Period, parse_moment
from ..arrays import Ints
from .contacts import Contacts, draw_attacks
from .matches import ARENA, draw_ladder, play_matches
from .play import ACTIVITIES, OFFLINE, SWEEPS, ZONES, draw_teams, play_day
from .population import SPARE_GUILDS, draw_population
from .traits import CLASSES, RACES, SKILLS, Skills, draw_skills, name_guilds

_FIRST_MIDNIGHT = parse_moment("2024-01-01", "")
_DAY_START = 4 * HOUR
_INTERVAL = DAY // SWEEPS
_FEWEST_PLAYERS = 10


class SimulatedWorld:
    """Each frame is made when first asked for, and does not depend on which others were."""

    def __init__(
        self, players: int = 600, days: int = 21, seed: int = 0, skills: Skills = "diversity"
    ) -> None:
        """`skills` is the pattern planted in guild-mates' skills."""
        if players < _FEWEST_PLAYERS or days < 1:
            raise UsageError(
                f"A simulated world needs --players {_FEWEST_PLAYERS} and --days 1, or more."
            )
        if players * max(days, 30) > limits.SIMULATED_PLAYER_DAYS:
            raise LimitError(
                f"--players times --days, counted as at least 30, may be at most "
                f"{limits.SIMULATED_PLAYER_DAYS:,}."
            )
        if skills not in (patterns := get_args(Skills)):
            raise UsageError(f"skills must be one of {', '.join(patterns)}, not {skills!r}.")
        self.days = days
        self.period = Period(_FIRST_MIDNIGHT + _DAY_START, _FIRST_MIDNIGHT + days * DAY)
        evening = self._day_start(days // 3) + 17 * HOUR
        self.outage = Period(evening, evening + 7 * HOUR if days >= 3 else evening)
        """When presence was not recorded, though play went on."""
        self._seed = seed
        self._skills = skills
        self._population = draw_population(players, days, self._random("society"))
        self._teams = {
            activity: draw_teams(self._population, activity, self._random(activity))
            for activity in ACTIVITIES
        }
        self._ladder = draw_ladder(self._population, self._random("ladder"))
        width = len(str(players))
        self._ids = pd.Index([f"p{n + 1:0{width}}" for n in range(players)], name="player")
        names = name_guilds(self._population.guilds + SPARE_GUILDS, self._random("names"))
        self._guild_names = pd.Index([*names, NO_GUILD])  # Last, where `NONE` points.

    # What a user would load.

    @cached_property
    def presence(self) -> pd.DataFrame:
        """time, player, zone, guild, level, race, class. For a large world, use `presence_days`."""
        return pd.concat(self.presence_days(), ignore_index=True)

    def presence_days(self) -> Iterator[pd.DataFrame]:
        """`presence` a day at a time, in the memory of one day."""
        population, looks = self._population, self._random("looks")
        races = pd.Index(RACES)[looks.integers(len(RACES), size=population.players)]
        classes = pd.Index(CLASSES)[looks.integers(len(CLASSES), size=population.players)]
        # Like real ones, a sweep takes minutes, and now and then misses a player.
        turn = looks.integers(48, size=population.players) * 5
        for day in range(self.days):
            random = self._random("play", day)
            _, where = play_day(population, self._teams, day, random)
            sweep, player = np.nonzero(where.T != OFFLINE)
            time = self._day_start(day) + sweep * _INTERVAL + turn[player]
            seen = (time < self.period.end) & (random.random(len(time)) > 0.005)
            seen &= (time < self.outage.start) | (time >= self.outage.end)
            kept = np.flatnonzero(seen)[np.argsort(time[seen], kind="stable")]
            time, sweep, player = time[kept], sweep[kept], player[kept]
            yield pd.DataFrame(
                {
                    "time": _datetimes(time),
                    "player": self._ids[player],
                    "zone": pd.Index(ZONES)[where[player, sweep]],
                    "guild": self._guild_names[population.guild[day, player]],
                    "level": population.level(day)[player],
                    "race": races[player],
                    "class": classes[player],
                }
            )

    @cached_property
    def messages(self) -> pd.DataFrame:
        """time, source, target."""
        contacts = Contacts(self._population, self._random("habits"))
        return self._interactions("messages", contacts.draw_messages)

    @cached_property
    def attacks(self) -> pd.DataFrame:
        """time, source, target."""
        return self._interactions("attacks", partial(draw_attacks, self._population))

    @cached_property
    def matches(self) -> pd.DataFrame:
        """session, player, activity, side, start, duration: arena matches of three a side."""
        days = []
        for day in range(self.days):
            rows = play_matches(self._population, self._ladder, day, self._random("matches", day))
            start = self._day_start(day) + 14 * HOUR + rows["round"].to_numpy() * 15 * MINUTE
            columns = {
                "session": [f"{day}-{a}-{b}" for a, b in rows[["round", "match"]].to_numpy()],
                "player": self._ids[rows["player"].to_numpy()],
                "activity": ARENA,
                "side": np.where(rows["side"], "gold", "green"),
                "start": _datetimes(start),
                "duration": 10 * MINUTE,
            }
            days.append(pd.DataFrame(columns))
        return pd.concat(days, ignore_index=True)

    @cached_property
    def players(self) -> pd.DataFrame:
        """player and a column for each skill. The pattern is planted in the last day's guilds."""
        skills = draw_skills(self._population.guild[-1], self._skills, self._random("skills"))
        return pd.DataFrame(skills, self._ids, list(SKILLS)).reset_index()

    @cached_property
    def roster(self) -> pd.DataFrame:
        """time, player, guild: a snapshot a day, for use without presence."""
        day, player = np.nonzero(self._population.guild != NONE)
        return pd.DataFrame(
            {
                "time": _datetimes(self.period.start + day * DAY),
                "player": self._ids[player],
                "guild": self._guild_names[self._population.guild[day, player]],
            }
        )

    # What was planted.

    @cached_property
    def sessions(self) -> pd.DataFrame:
        """session, player, activity, zone, start, end: the true runs behind `presence`."""
        days = []
        for day in range(self.days):
            stays, _ = play_day(self._population, self._teams, day, self._random("play", day))
            start = self._day_start(day) + stays["first"].to_numpy() * _INTERVAL
            end = self._day_start(day) + stays["end"].to_numpy() * _INTERVAL
            session = stays["activity"].astype(TEXT) + f"-{day}-" + stays["run"].astype(TEXT)
            columns = {
                "session": session.array,
                "player": self._ids[stays["player"].to_numpy()],
                "activity": stays["activity"].array,
                "zone": pd.Index(ZONES)[stays["zone"].to_numpy()],
                "start": _datetimes(start),
                "end": _datetimes(np.minimum(end, self.period.end)),
            }
            days.append(pd.DataFrame(columns).iloc[np.flatnonzero(start < self.period.end)])
        return pd.concat(days, ignore_index=True)

    def guilds(self, day: int = -1) -> "pd.Series[str]":
        """The guild of each player who has one, by default on the last day."""
        guild = self._population.guild[day]
        members = np.flatnonzero(guild != NONE)
        return pd.Series(self._guild_names[guild[members]], self._ids[members], name="guild")

    def teams(self, activity: str) -> "pd.Series[str]":
        """Each player's last team, if they have one. That planted in `messages` is the guild."""
        if activity == "messages":
            return self.guilds().rename("team")
        if activity == ARENA:
            names = [f"{ARENA}-{number}" for number, team in enumerate(self._ladder) for _ in team]
            return pd.Series(names, self._ids[self._ladder.ravel()], name="team")
        if activity not in self._teams:
            raise UsageError(f"No teams are planted in {activity!r}.")
        team = self._teams[activity].of(self._population.guild[-1])
        members = np.flatnonzero(team != NONE)
        names = [f"{activity}-{number}" for number in team[members]]
        return pd.Series(names, self._ids[members], name="team")

    def _interactions(
        self, name: str, draw: Callable[[int, Generator], tuple[Ints, Ints]]
    ) -> pd.DataFrame:
        days = []
        for day in range(self.days):
            random = self._random(name, day)
            source, target = draw(day, random)
            start = self._day_start(day)
            time = np.sort(random.integers(start, min(start + DAY, self.period.end), len(source)))
            order = random.permutation(len(source))
            days.append(np.stack([time, source[order], target[order]]))
        time, source, target = np.hstack(days)
        return pd.DataFrame(
            {"time": _datetimes(time), "source": self._ids[source], "target": self._ids[target]}
        )

    def _day_start(self, day: int) -> int:
        return self.period.start + day * DAY

    def _random(self, purpose: str, day: int = 0) -> Generator:
        return np.random.default_rng([self._seed % 2**64, day, *purpose.encode()])


def _datetimes(seconds: NDArray[np.integer]) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(seconds.astype("datetime64[s]"), tz="UTC")
