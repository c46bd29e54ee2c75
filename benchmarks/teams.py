"""Simulated worlds whose groups are known: guilds within coalitions, and teams that share players.

Every world draws its own sizes and rates, which are invented and fitted to no game.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from guildgraph.analytics.communities.options import DetectionOptions
from guildgraph.analytics.network.encounters import Encounters
from guildgraph.analytics.network.network import Layer
from guildgraph.analytics.scores import ami
from guildgraph.analytics.teams.find import find_teams
from guildgraph.model.time import DAY, HOUR

_DAYS = 40


def fleets() -> pd.DataFrame:
    """AMI with the guilds, over ten worlds for each number of gangs that a player flies in."""
    rows = []
    for gangs in (2, 4, 8, 16):
        for seed in range(10):
            rng = np.random.default_rng(seed)
            coalitions, guilds, cap = rng.integers([3, 3, 25], [9, 11, 61])
            count = coalitions * guilds
            guild = np.repeat(np.arange(count), rng.integers(cap // 2, cap + 1, count))
            groups = [
                rng.choice(np.flatnonzero(guild == each), rng.integers(3, 9), replace=False)
                for each in np.repeat(np.arange(count), np.bincount(guild) * gangs * 2 // 11)
            ]
            turnout = rng.uniform(0.4, 0.9)
            groups += [
                np.flatnonzero((guild // guilds == each) & (rng.random(len(guild)) < turnout))
                for each in np.repeat(np.arange(coalitions), rng.integers(5, 31))
            ]
            found = (_layer(groups, len(guild), rng, size).communities for size in (None, cap))
            rows.append((gangs, *(ami(guild, labels) for labels in found)))
    table = pd.DataFrame(rows, columns=["gangs", "default", "capped"]).groupby("gangs")
    return table.mean().assign(lowest_capped=table["capped"].min()).reset_index()


def cores() -> pd.DataFrame:
    """Best-match F1 of the cores, over twenty worlds for each attendance."""
    rows = []
    for attendance in (0.7, 0.8, 0.9):
        for seed in range(20):
            rng = np.random.default_rng(seed)
            planted, players = _overlapping_cores(rng)
            groups = []
            for core in planted:
                bench = rng.choice(players, len(core) * rng.choice([1, 3]), replace=False)
                for _ in range(rng.integers(4, 21)):
                    came = core[rng.random(len(core)) < attendance]
                    groups.append(np.union1d(came, rng.permutation(bench)[: len(core) - len(came)]))
            sizes = rng.choice([len(core) for core in planted], len(groups) * rng.integers(1, 3))
            groups += [rng.choice(players, size, replace=False) for size in sizes]
            layer = _layer(groups, players, rng)
            members = find_teams(layer, pd.Series(None, layer.players), _DAYS * DAY).members
            core = members[members["role"] == "core"]
            teams = core["player"].astype(int).groupby(core["team"]).agg(set)
            communities = pd.Series(layer.members).groupby(layer.communities[layer.members])
            rows.append((attendance, _f1(planted, teams), _f1(planted, communities.agg(set))))
    table = pd.DataFrame(rows, columns=["attendance", "teams", "communities"]).groupby("attendance")
    return table.mean().assign(lowest_teams=table["teams"].min()).reset_index()


def _overlapping_cores(rng: np.random.Generator) -> tuple[list[NDArray[np.int64]], int]:
    largest, shared = rng.choice([5, 10, 25]), rng.uniform(0.1, 0.4)
    planted, players = [], 0
    for size in rng.integers(5, largest + 1, rng.integers(15, 61)):
        old = rng.permutation(players)[: rng.binomial(size, shared)]
        planted.append(np.append(old, players + np.arange(size - len(old))))
        players += size - len(old)
    return planted, int(players * rng.uniform(1.3, 3))


def _layer(
    groups: Sequence[NDArray[np.int64]],
    players: int,
    rng: np.random.Generator,
    cap: int | None = None,
) -> Layer:
    run = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    start = rng.integers(1, _DAYS * 24, size=len(groups))[run] * HOUR
    met = Encounters.of_sessions(run, np.concatenate(groups), start, start + HOUR)
    ids = pd.Index([f"{number:05}" for number in range(players)])
    return Layer("play", ids, [met], "minutes", detection=DetectionOptions(max_size=cap))


def _f1(planted: Sequence[NDArray[np.int64]], found: "pd.Series[set[int]]") -> float:
    """Each side's mean F1 with its best match on the other, averaged."""
    scores = np.array([[2 * len(b & set(a)) / (len(a) + len(b)) for b in found] for a in planted])
    return float(scores.max(axis=0).mean() + scores.max(axis=1).mean()) / 2
