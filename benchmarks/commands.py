"""Whole commands in processes of their own: start-up, the first run and growth."""

import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher.local.server import LocalServer
from guildgraph.loaders.simulate import SimulatedWorld

from .timing import Contender, compare, ready
from .worlds import scratch_worlds

GUILDGRAPH = Path(sys.executable).with_name("guildgraph")
_REALM = 3_700
"""Simulated players who make ten million rows a year."""
_NIGHTS = 3
_PRESENCE = '[[source]]\npath = "exports"\nkind = "presence"'


def startup() -> pd.DataFrame:
    def command(*words: str | Path) -> Contender:
        return ready(subprocess.run, words, check=True, capture_output=True)

    tables = {
        "--help": {
            "guildgraph": command(GUILDGRAPH, "--help"),
            "import typer": command(sys.executable, "-c", "import typer"),
        },
        "query": {
            "guildgraph": command(GUILDGRAPH, "query", "RETURN 1"),
            "import typer, neo4j": command(sys.executable, "-c", "import typer, neo4j"),
        },
    }
    timed = {name: compare(contenders, repeats=15) for name, contenders in tables.items()}
    table = pd.concat(timed, names=["command"]).reset_index(level="command")
    return table.drop(columns=["cpu_seconds", "peak_mb"])


def first_run() -> pd.DataFrame:
    """Seconds of `guildgraph demo`: from empty caches, then again in another world."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for name in ("GUILDGRAPH_HOME", "GUILDGRAPH_CACHE", "NUMBA_CACHE_DIR"):
            patch.setenv(name, f"{folder}/{name}")
        patch.chdir(folder)
        try:
            return pd.DataFrame(measure("demo", "--world", name) for name in ("first", "again"))
        finally:
            LocalServer.default().stop()


def growth() -> pd.DataFrame:
    """A simulated realm over a tenth of a year and over a year. Then their nights take turns.

    `accuracy` is that of `evaluate --known 4`, by default and from all of the history.
    """
    rows, histories = [], (36, 365)
    with scratch_worlds() as new_world, tempfile.TemporaryDirectory() as folder:
        realm = list(SimulatedWorld(_REALM, max(histories) + _NIGHTS).presence_days())
        worlds = {days: new_world() for days in histories}
        for night, days in product(range(_NIGHTS + 1), histories):
            (exports := Path(folder, str(days), "exports")).mkdir(parents=True, exist_ok=True)
            write_project(exports.parent, worlds[days], _PRESENCE)
            for day in [days + night - 1] if night else range(days):
                realm[day].to_parquet(exports / f"{day:03}.parquet")
            work = {"days": days, "command": "a night" if night else "the first update"}
            rows.append(measure("update", exports.parent) | work)
        table = pd.DataFrame(rows).groupby(["days", "command"]).median().reset_index()
        for name, start in {"accuracy": None, "accuracy_from_all": "1971-01-01"}.items():
            scores = {x: gg.evaluate(world=worlds[x], known=4, start=start) for x in histories}
            table[name] = [scores[days]["accuracy"].item() for days in table["days"]]
    return table


def write_project(folder: Path, world: str, sources: str = "") -> None:
    text = f'world = "{world}"\n{sources}\n[output]\nreport = "report.html"\n'
    (folder / "guildgraph.toml").write_text(text)


def measure(*arguments: str | Path, program: Path = GUILDGRAPH) -> dict[str, object]:
    # A child starts with its parent's peak memory, so a small process stands in between.
    between = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", between, program, *arguments], capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    figures = {
        "command": " ".join(word for word in map(str, arguments[:2]) if word.isalpha()),
        "seconds": time.perf_counter() - start,
        "peak_mb": int(done.stdout) / (10**6 if sys.platform == "darwin" else 1000),
    }
    print(*figures.values(), file=sys.stderr)  # Some runs take an hour.
    return figures
