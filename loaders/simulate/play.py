"""A simulated day of play: which teams run where, and where everyone is in each sweep."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

from ...model.ties import NONE
from ..arrays import Ints, cumcount
from .population import SPARE_GUILDS, TOP_LEVEL, Population

SWEEPS = 144
"""In a day, which runs from 04:00 to 04:00 so that evenings cross midnight."""

OFFLINE = -1


@dataclass(frozen=True, slots=True)
class ActivityRules:
    """How one activity is played. Times are in sweeps."""

    zones: tuple[str, ...]
    places: int
    team_size: int
    within_guilds: bool
    team_share: float
    """The share of eligible players who have a team."""
    runs_a_day: float
    usual_start: int
    start_spread: int
    shortest: int
    longest: int
    strangers: float
    """The chance that a stranger takes a place that the team leaves open."""


ACTIVITIES = {
    "raid": ActivityRules(
        zones=("Karazhan", "Karazhan", "Zul'Aman"),
        places=10,
        team_size=12,
        within_guilds=True,
        team_share=0.9,
        runs_a_day=0.33,
        usual_start=97,
        start_spread=6,
        shortest=12,
        longest=24,
        strangers=0.3,
    ),
    "party": ActivityRules(
        zones=("The Mechanar", "Shadow Labyrinth", "The Slave Pens", "Magisters' Terrace"),
        places=5,
        team_size=6,
        within_guilds=True,
        team_share=0.9,
        runs_a_day=0.4,
        usual_start=78,
        start_spread=20,
        shortest=4,
        longest=9,
        strangers=0.6,
    ),
    "battleground": ActivityRules(
        zones=("Arathi Basin", "Eye of the Storm"),
        places=15,
        team_size=14,
        within_guilds=False,
        team_share=0.35,
        runs_a_day=0.7,
        usual_start=72,
        start_spread=22,
        shortest=2,
        longest=5,
        strangers=0.5,
    ),
}

_OPEN_ZONES = ("Orgrimmar", "Shattrath City", "Nagrand", "Netherstorm", "The Barrens", "Tanaris")
ZONES = (*_OPEN_ZONES, *sorted({zone for each in ACTIVITIES.values() for zone in each.zones}))


@dataclass(frozen=True, slots=True)
class Teams:
    """The standing teams of one activity. Whoever changes guild joins one of its teams."""

    number: Ints
    """Each player's number, which picks their team among the guild's, or `NONE`."""
    count: Ints | None
    """How many teams each guild has, if teams lie within guilds."""

    def of(self, guild: NDArray[np.int32]) -> Ints:
        if self.count is None:
            return self.number
        count, first = self.count[guild], (np.cumsum(self.count) - self.count)[guild]
        placed = (self.number != NONE) & (guild != NONE) & (count > 0)
        return np.where(placed, first + self.number % np.maximum(count, 1), NONE)


def draw_teams(population: Population, activity: str, random: Generator) -> Teams:
    rules = ACTIVITIES[activity]
    takes_part = random.random(population.players) < rules.team_share
    if activity == "raid":
        takes_part &= population.first_level == TOP_LEVEL
    playing = random.permutation(np.flatnonzero(takes_part))
    number = np.full(population.players, NONE)
    if not rules.within_guilds:
        number[playing] = np.arange(len(playing)) % max(1, round(len(playing) / rules.team_size))
        return Teams(number, None)
    playing = playing[np.argsort(population.guild[0, playing], kind="stable")]
    guild = population.guild[0, playing].astype(np.int64)
    number[playing] = cumcount(guild)
    members = np.bincount(guild[guild != NONE], minlength=population.guilds)
    count = np.round(members / rules.team_size).astype(np.int64)
    return Teams(number, np.append(count, [1] * SPARE_GUILDS))


def play_day(
    population: Population, teams: dict[str, Teams], day: int, random: Generator
) -> tuple[pd.DataFrame, NDArray[np.int8]]:
    """Each stay in a run, and each player's zone (an index into `ZONES`) in each sweep."""
    where = np.full((population.players, SWEEPS), OFFLINE, np.int8)
    runs = []
    for activity, rules in ACTIVITIES.items():
        team = teams[activity].of(population.guild[day])
        stays = _plan_runs(population, rules, team, day, random)
        stay, player, sweep = _each_sweep(stays)
        busy = np.bincount(stay, where[player, sweep] != OFFLINE, len(stays)) > 0
        free = ~busy[stay]
        where[player[free], sweep[free]] = stays["zone"].to_numpy()[stay[free]]
        runs.append(stays[~busy].assign(activity=activity))
    stays = pd.concat(runs, ignore_index=True)

    open_world = _plan_open_world(population, stays, day, random)
    stay, player, sweep = _each_sweep(open_world)
    free = where[player, sweep] == OFFLINE
    where[player[free], sweep[free]] = open_world["zone"].to_numpy()[stay[free]]
    return stays, where


def _plan_runs(
    population: Population, rules: ActivityRules, team: Ints, day: int, random: Generator
) -> pd.DataFrame:
    """Today's runs of one activity, a row for each stay, before clashes are settled."""
    teams = int(team.max()) + 1
    length = random.integers(rules.shortest, rules.longest + 1, teams)
    start = random.normal(rules.usual_start, rules.start_spread, teams).astype(np.int64)
    start = start.clip(0, SWEEPS - length)
    zone = random.choice([ZONES.index(name) for name in rules.zones], teams)

    available = 1 - np.exp(-2 * population.play_rate[day])
    if rules.within_guilds:
        available *= 1 - population.drift[day]
    turns_up = (team != NONE) & (random.random(len(team)) < available)
    player = random.permutation(np.flatnonzero(turns_up))
    turnout = np.bincount(team[player], minlength=teams)
    runs = (random.random(teams) < rules.runs_a_day) & (turnout >= rules.places * 0.4)
    player = player[runs[team[player]]]

    open_places = random.binomial(np.maximum(rules.places - turnout, 0) * runs, rules.strangers)
    idle = random.random(len(team)) < available
    idle[player] = False
    strangers = random.permutation(np.flatnonzero(idle))[: open_places.sum()]
    run = np.append(team[player], np.repeat(np.arange(teams), open_places)[: len(strangers)])
    order = np.argsort(run, kind="stable")
    run, player = run[order], np.append(player, strangers)[order]

    # Most come and go within a sweep of the others, and a few well after or before.
    slack = random.random((2, len(run)))
    late, early = np.where(slack < 0.08, slack / 0.08 * length[run] / 2, slack > 0.85).astype(int)
    first, end = start[run] + late, start[run] + length[run] - early
    # The first player left out replaces the last one picked, halfway through.
    place = cumcount(run)
    substitute = np.flatnonzero(place == rules.places)
    first[substitute] = end[substitute - 1] = (start + length // 2)[run[substitute]]
    stays = pd.DataFrame(
        {"run": run, "player": player, "zone": zone[run], "first": first, "end": end}
    )
    return stays.iloc[np.flatnonzero((place <= rules.places) & (first < end))]


def _plan_open_world(
    population: Population, runs: pd.DataFrame, day: int, random: Generator
) -> pd.DataFrame:
    """Time in the open world: alone at any hour, and just before and after a run."""
    alone = population.draw_actors(day, 0.45, random)
    evening = random.normal(88, 20, len(alone))
    first = np.where(
        random.random(len(alone)) < 0.5, evening, random.uniform(-8, SWEEPS, len(alone))
    )
    end = first + random.geometric(1 / 8, len(alone))
    before, after = random.integers(3, size=(2, len(runs)))
    return pd.DataFrame(
        {
            "player": np.append(alone, runs["player"]),
            "zone": random.integers(len(_OPEN_ZONES), size=len(alone) + len(runs)),
            "first": np.append(first, runs["first"] - before).clip(0, SWEEPS).astype(np.int64),
            "end": np.append(end, runs["end"] + after).clip(0, SWEEPS).astype(np.int64),
        }
    )


def _each_sweep(stays: pd.DataFrame) -> tuple[Ints, Ints, Ints]:
    """Stay, player and sweep for every sweep of every stay."""
    stay = np.repeat(np.arange(len(stays)), stays["end"] - stays["first"])
    sweep = stays["first"].to_numpy()[stay] + cumcount(stay)
    return stay, stays["player"].to_numpy()[stay], sweep
