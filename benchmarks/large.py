"""Large simulated worlds of messages, through whole commands on default settings."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.model.time import DAY

from . import explorer
from .commands import measure

PLAYERS, MESSAGES_A_PLAYER, DAYS = 200_000, 25, 16
_START, _GUILD_SIZE = 1_704_067_200, 40


def run() -> pd.DataFrame:
    """200,000 players and five million messages."""
    world = ["--world", "large"]
    with _own_server("large"), tempfile.TemporaryDirectory() as folder:
        rows = _load_and_detect(PLAYERS, Path(folder), world)
        commands = [["update"], ["show", "guild", "g7"], ["show", "player", "p7"]]
        rows += [measure(*command, *world) for command in commands]
        rows.append(measure("report", "--out", Path(folder, "report.html"), *world))
    return pd.DataFrame(rows)


def pages() -> pd.DataFrame:
    """The explorer on the world that `run` leaves, and on one a hundredth of its size."""
    with _own_server("large"), tempfile.TemporaryDirectory() as folder:
        _load_and_detect(PLAYERS // 100, Path(folder), ["--world", "small"])
        gg.update(world="small")
        explorer.pages("small")  # so that neither pays for a new server's planning
        tables = {world: explorer.pages(world) for world in ("small", "large")}
    return pd.concat(tables, names=["world"]).reset_index(level="world")


def million() -> pd.DataFrame:
    with _own_server("million"), tempfile.TemporaryDirectory() as folder:
        return pd.DataFrame(_load_and_detect(5 * PLAYERS, Path(folder), ["--world", "million"]))


def by_transactions() -> pd.DataFrame:
    """The load of `run` into a database that holds another world, so that it is not imported."""
    with _own_server("transactions"), tempfile.TemporaryDirectory() as folder:
        *files, last = write_world(PLAYERS, Path(folder))
        gg.load_interactions(pd.read_parquet(last).head(), activity="messages", world="other")
        return pd.DataFrame([measure("load", "interactions", "--activity", "messages", *files)])


@contextmanager
def _own_server(name: str) -> Iterator[None]:
    """One that has just started."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUILDGRAPH_HOME", str(Path(os.environ["GUILDGRAPH_HOME"], name)))
        gg.db_start()
        try:
            yield
        finally:
            gg.db_stop()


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


def _load_and_detect(players: int, folder: Path, world: list[str]) -> list[dict[str, object]]:
    *files, last = write_world(players, folder)
    load = ["load", "interactions", "--activity", "messages"]
    steps = {
        "load interactions": [*load, *files],
        "detect": ["detect"],
        "load one more day": [*load, last],
        "detect one more day": ["detect"],
    }
    if players <= PLAYERS:
        steps["load roster"] = ["load", "roster", "--layout", "changes", folder / "roster.parquet"]
    return [
        measure(*command, *world) | {"command": name, "disk_mb": _disk_megabytes()}
        for name, command in steps.items()
    ]


def _disk_megabytes() -> float:
    """Of the whole store and its logs."""
    files = Path(os.environ["GUILDGRAPH_HOME"], "neo4j", "data").rglob("*")
    return sum(file.stat().st_size for file in files if file.is_file()) / 10**6
