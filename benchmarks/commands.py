"""Whole commands in processes of their own: start-up, the first run, memory and growth."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest

from guildgraph.cypher.local.server import LocalServer
from guildgraph.loaders.simulate import simulate

from .timing import Contender, compare, ready
from .worlds import scratch_worlds, wowah

GUILDGRAPH = Path(sys.executable).with_name("guildgraph")
_REALM = 3_700
"""Simulated players who make ten million rows a year."""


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


def memory() -> pd.DataFrame:
    """Commands on the million-row trace."""
    with scratch_worlds() as new_world, tempfile.TemporaryDirectory() as folder:
        world = ["--world", new_world()]
        commands = [["run", wowah("2008-06-07"), "--out", f"{folder}/report.html"]]
        commands += [["forecast", kind] for kind in ("leavers", "guilds", "recommend")]
        return pd.DataFrame(measure(*command, *world) for command in commands)


def growth() -> pd.DataFrame:
    """A simulated realm over a tenth of a year and over a year, and then one more night of each."""
    rows = []
    for days in (36, 365):
        with scratch_worlds() as new_world, tempfile.TemporaryDirectory() as folder:
            last = write_realm(days + 1, exports := Path(folder, "exports"))
            last = last.rename(Path(folder, last.name))
            write_project(
                Path(folder), new_world(), '[[source]]\npath = "exports"\nkind = "presence"'
            )
            rows.append({"days": days} | measure("update", folder))
            last.rename(exports / last.name)
            rows.append({"days": days} | measure("update", folder) | {"command": "one more night"})
    return pd.DataFrame(rows)


def write_realm(days: int, folder: Path) -> Path:
    """A file a day. Returns the last."""
    folder.mkdir()
    for day, rows in enumerate(simulate(_REALM, days).presence_days()):
        rows.to_parquet(folder / f"{day:03}.parquet")
    return max(folder.iterdir())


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
