"""Large simulated worlds of messages, through whole commands on default settings."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.model.time import DAY

from . import explorer, routine
from .commands import GUILDGRAPH, measure, write_project

PLAYERS, MESSAGES_A_PLAYER, DAYS = 200_000, 25, 16
_START, _GUILD_SIZE = 1_704_067_200, 40


def run() -> pd.DataFrame:
    """200,000 players and five million messages."""
    return _updated(PLAYERS, "large")


def last_release() -> pd.DataFrame:
    """The same results by the last release, which finds feeders only in gifts."""
    program, folder = routine.last_release() / "guildgraph", tempfile.TemporaryDirectory()
    with folder, _own_server("last release", program), chdir(folder.name):
        commands = [*_loads(PLAYERS, Path())[:2], *routine.ALL_RESULTS]
        return pd.DataFrame(measure(*x, program=program) for x in commands if "feeders" not in x)


def pages() -> pd.DataFrame:
    """The explorer on the world that `run` leaves."""
    with _own_server("large"):
        explorer.pages("default")  # A new server first has to plan the queries.
        return explorer.pages("default")


def million() -> pd.DataFrame:
    """The server gets less than its default, so that Python has room on a machine of 24 GB."""
    (home := Path(os.environ["GUILDGRAPH_HOME"], "million")).mkdir()
    limits = "server.memory.heap.max_size=3g\nserver.memory.pagecache.size=3g\n"
    (home / "neo4j.conf").write_text(limits)
    return _updated(5 * PLAYERS, "million", night=False)


def by_transactions() -> pd.DataFrame:
    """The load of `run` into a database that holds another world, so that it is not imported."""
    with _own_server("transactions"), tempfile.TemporaryDirectory() as folder:
        *files, last = write_world(PLAYERS, Path(folder))
        gg.load_interactions(pd.read_parquet(last).head(), activity="messages", world="other")
        return pd.DataFrame([measure("load", "interactions", "--activity", "messages", *files)])


@contextmanager
def _own_server(name: str, program: Path = GUILDGRAPH) -> Iterator[None]:
    """One that has just started."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUILDGRAPH_HOME", str(Path(os.environ["GUILDGRAPH_HOME"], name)))
        measure("db", "start", program=program)
        try:
            yield
        finally:
            measure("db", "stop", program=program)


def write_world(players: int, folder: Path) -> list[Path]:
    """A file of messages for each day and one more, and `roster.parquet`.

    Four messages in five go to a guild-mate, and each day one player in 200 changes guild. Ids say
    nothing of guilds.
    """
    random, ids = np.random.default_rng(0), "p" + pd.Series(range(players)).astype(str)
    guild = random.permutation(players) // _GUILD_SIZE
    changes, files = [pd.DataFrame({"time": _START, "player": ids, "guild": guild})], []
    count, busy = players * MESSAGES_A_PLAYER // DAYS, random.lognormal(0, 0.7, players)
    for day in range(DAYS + 1):
        members, sizes = np.argsort(guild, kind="stable"), np.bincount(guild)
        source = random.choice(players, count, p=busy / busy.sum())
        place = (np.cumsum(sizes) - sizes)[guild[source]] + random.integers(sizes[guild[source]])
        target = np.where(
            random.random(count) < 0.8, members[place], random.integers(players, size=count)
        )
        target = np.where(target == source, (source + 1) % players, target)
        times = _START + day * DAY + np.sort(random.integers(DAY, size=count))
        rows = {"time": times, "source": ids.array[source], "target": ids.array[target]}
        files.append(folder / f"{day:02}.parquet")
        pd.DataFrame(rows).to_parquet(files[-1])
        if day < DAYS:
            movers = random.choice(players, players // 200, replace=False)
            guild[movers] = random.choice(guild, len(movers))
            moved = {"time": times[-1], "player": ids.array[movers], "guild": guild[movers]}
            changes.append(pd.DataFrame(moved))
    roster = pd.concat(changes)
    roster.assign(guild="g" + roster["guild"].astype(str)).to_parquet(
        folder / "roster.parquet", index=False
    )
    return files


def _loads(players: int, folder: Path) -> list[list]:
    """The commands that load the messages, the roster, and one more day."""
    *files, last = write_world(players, folder)
    load = ["load", "interactions", "--activity", "messages"]
    return [
        [*load, *files],
        ["load", "roster", "--layout", "changes", "roster.parquet"],
        [*load, last],
    ]


def _updated(players: int, server: str, *, night: bool = True) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder, _own_server(server), chdir(folder):
        *loads, one_more_day = _loads(players, Path())
        write_project(Path(), "default")
        commands = [*loads, ["update"], ["status"], *[one_more_day, ["update"]] * night]
        return pd.DataFrame(measure(*x) | {"disk_mb": _disk_megabytes()} for x in commands)


def _disk_megabytes() -> float:
    """Of the whole store and its logs."""
    files = Path(os.environ["GUILDGRAPH_HOME"], "neo4j", "data").rglob("*")
    return sum(file.stat().st_size for file in files if file.is_file()) / 10**6
