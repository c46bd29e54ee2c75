"""Whether findings are true: on shuffled data, against the raw rows, and in later weeks."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import guildgraph.api as gg
from guildgraph.engine.analyses import ANALYSES
from guildgraph.engine.reading.dataset import Dataset, dataset
from guildgraph.engine.reading.shuffled import ShuffledDataset
from guildgraph.engine.runner import run
from guildgraph.loaders.simulate.events import EventfulWorld
from guildgraph.model.results import Shuffle
from guildgraph.model.time import DAY, HOUR, WEEK

from . import travian
from .worlds import scratch_worlds, wowah, wowah_world

_START = 20_000 * DAY
_MATCH_COLUMNS = {"match id": "session", "team": "side", "end time": "end"}


def chance() -> pd.DataFrame:
    """Each analysis's findings in the traces, in their shuffles, and in a world of pure chance."""
    found = {}
    for name, world in ("Travian", travian.world()), ("WoWAH", wowah_world("2008-06-07")):
        with dataset(world) as real:
            found[name] = _count(real)
            found[f"{name} shuffled"] = _count(real, shuffled=True)
            if name == "Travian":
                timeless = ShuffledDataset(real, Shuffle.TIMES)
                changes = run(
                    ANALYSES["changes"], timeless, ANALYSES["changes"].options(), store=False
                )
                topics = changes["changes"]["topic"]
                found[f"{name} shuffled"]["new relations"] = (topics == "relations").sum()
    with scratch_worlds() as new_world:
        _load_chance(world := new_world())
        with dataset(world) as data:
            found["pure chance"] = _count(data)
    return pd.DataFrame(found).reset_index(names="analysis")


def _count(data: Dataset, *, shuffled: bool = False) -> dict[str, int]:
    counts = {}
    for name, analysis in ANALYSES.items():
        if null := analysis.null:
            asked = ShuffledDataset(data, null.shuffle) if shuffled else data
            try:
                result = run(analysis, asked, analysis.options(), store=False)
            except gg.NoDataError:
                continue
            counts[name] = len(null.findings(result.tables))
    return counts


def _load_chance(world: str, guilds: int = 50, size: int = 25, days: int = 28) -> None:
    """Simulated players who mostly keep to their guilds, and otherwise do all at random."""
    random, players = np.random.default_rng(0), guilds * size
    guild, rosters = np.arange(players) // size, []
    for day in range(days):
        moving = random.random(players) < 0.005
        guild = np.where(moving, random.integers(guilds, size=players), guild)
        rows = {"time": _START + day * DAY, "player": range(players), "guild": guild}
        rosters.append(pd.DataFrame(rows))
    gg.load_roster(pd.concat(rosters), world=world)

    def times(count: int) -> np.ndarray:
        return _START + random.integers(days * DAY, size=count)

    for activity, each, inside in ("messages", 30, 0.8), ("trades", 8, 0.25), ("attacks", 8, 0):
        source, anyone = random.integers(players, size=(2, each * players))
        target = np.where(
            random.random(len(source)) < inside, source // size * size + anyone % size, anyone
        )
        rows = {"time": times(len(source)), "source": source, "target": target}
        gg.load_interactions(pd.DataFrame(rows), activity=activity, world=world)
    groups = [x * size + random.choice(size, 5, replace=False) for x in [*range(guilds)] * 40]
    _load_groups(world, groups, times(len(groups)))


def _load_groups(world: str, groups: list[np.ndarray], starts: np.ndarray) -> None:
    rows = pd.DataFrame({"player": groups, "start": starts, "end": starts + 600}).explode("player")
    gg.load_sessions(rows.reset_index(names="session").astype(int), activity="play", world=world)


def newcomers() -> pd.DataFrame:
    """How many of WoWAH's were seen months before, and how many simulated ones are found."""
    found = gg.newcomers(world=wowah_world("2008-06-07"), store=False).players
    earlier = pd.concat(pd.read_csv(wowah(x), dtype=str)["char"] for x in ("2006-04", "2008-04"))
    rows = [("WoWAH", len(found), found["player"].isin(earlier).mean(), np.nan)]
    planted = EventfulWorld()
    with scratch_worlds() as new_world:
        for name, left_out in ("simulated", []), ("simulated, no levels", ["level"]):
            gg.load_presence(planted.presence.drop(columns=left_out), world=(world := new_world()))
            found, true = gg.newcomers(world=world).players["player"], planted.newcomers["player"]
            rows.append((name, len(found), 1 - found.isin(true).mean(), true.isin(found).mean()))
    return pd.DataFrame(rows, columns=["world", "newcomers", "not new", "true ones kept"])


def wars() -> pd.DataFrame:
    """Travian's plain wars that are told, and the followers who never wrote or traded."""
    rows, world = [], travian.world()
    sent = pd.concat(map(travian.interactions, ("messages", "trades")))
    for last in (7, 14, 21, 23):
        asked = {"world": world, "store": False, **travian.days(last - 6, last)}
        with dataset(world, end=asked["end"]) as data:
            plain = set(_plain_wars(data.guilds.dropna(), travian.day_end(last)))
        found = gg.relations(**asked).query("relation == 'war'")
        told = set(map(frozenset, zip(found["guild"], found["other"], strict=True)))
        follows = gg.leaders(**asked | {"start": None}).explode("followers").dropna()
        own = sent[sent["time"] < travian.day_end(last)]
        own = set(zip(own["source"], own["target"], strict=True))
        untied = sum(
            x not in own for x in zip(follows["followers"], follows["player"], strict=True)
        )
        rows.append((last, len(plain), len(plain & told), len(follows), untied))
    return pd.DataFrame(rows, columns=["week to day", "plain wars", "told", "followers", "no tie"])


def _plain_wars(guild: "pd.Series[str]", end: int) -> Iterator[frozenset[str]]:
    """Eight attacking pairs each way, within a factor of three, and at 2.5 times chance."""
    rows = travian.interactions("attacks")
    rows = rows[rows["time"].between(end - WEEK, end - 1)].drop_duplicates(["source", "target"])
    rows = pd.DataFrame({x: rows[x].map(guild) for x in ("source", "target")}).dropna()
    rows = rows[rows["source"] != rows["target"]]
    sent, received, pairs = (
        rows["source"].value_counts(),
        rows["target"].value_counts(),
        rows.value_counts(),
    )
    for (one, other), count in pairs.items():
        if 8 <= count <= (back := pairs.get((other, one), 0)) <= 3 * count:
            expected = (sent[one] * received[other] + sent[other] * received[one]) / len(rows)
            if count + back >= 2.5 * expected:
                yield frozenset((one, other))


def line_ups() -> pd.DataFrame:
    """Simulated fixed trios, and Call of Duty's line-ups of two days or more, found exactly."""
    rows = []
    with scratch_worlds() as new_world:
        for stand_ins, matches in (0, 1), (0, 8), (0.25, 1), (0.25, 8):
            _load_groups(world := new_world(), *_trios(stand_ins, matches))
            true = {frozenset(map(str, trio)) for trio in np.arange(120).reshape(40, 3)}
            rows.append(
                (f"trios, {stand_ins:.0%} stand-ins, up to {matches} a night", *_exact(world, true))
            )
        for file in sorted(Path(os.environ["GUILDGRAPH_DATA"], "cwl").glob("*.csv.gz")):
            played = pd.read_csv(file).rename(columns=_MATCH_COLUMNS)
            played = played[["player", *_MATCH_COLUMNS.values()]].assign(
                duration=played["duration (s)"]
            )
            gg.load_sessions(played, activity="match", world=(world := new_world()))
            played["day"] = (pd.to_datetime(played["end"]) - pd.Timedelta(hours=9)).dt.date
            sides = played.groupby(["session", "side", "day"])["player"].agg(frozenset)
            days = sides.reset_index().groupby("player")["day"].nunique()
            rows.append((file.name, *_exact(world, set(days.index[days > 1]))))
    return pd.DataFrame(rows, columns=["world", "line-ups", "found", "others"])


def _trios(stand_ins: float, matches: int) -> tuple[list[np.ndarray], np.ndarray]:
    random, groups, starts = np.random.default_rng(0), [], []
    for day in range(21):
        for trio in np.arange(120).reshape(40, 3)[random.random(40) < 0.4]:
            if random.random() < stand_ins:
                trio[random.integers(3)] = random.integers(120, 320)
            count = random.integers(1, matches + 1)
            groups += [trio] * count
            starts += [_START + day * DAY + 19 * HOUR + 700 * x for x in range(count)]
    return groups, np.array(starts)


def _exact(world: str, true: set[frozenset[str]]) -> tuple[int, int, int]:
    cores = gg.teams(world=world).query("role == 'core'").groupby("team")["player"]
    found = {frozenset(players) for _, players in cores}
    return len(true), len(true & found), len(found - true)


def calibration() -> pd.DataFrame:
    """The events that each backtest expected, and those that it saw."""
    rows = []
    for name, world in ("Travian", travian.world()), ("WoWAH", wowah_world("2008-06-07")):
        forecasts = (gg.forecast_leavers, gg.forecast_guilds)
        scores = pd.concat(forecast(world=world, store=False).backtest for forecast in forecasts)
        for forecast, fifths in scores.query("measure == 'calibration'").groupby("forecast"):
            expected = (fifths["expected"] * fifths["cases"]).sum()
            rows.append((name, forecast, expected, fifths["events"].sum()))
    return pd.DataFrame(rows, columns=["trace", "forecast", "expected", "seen"])
