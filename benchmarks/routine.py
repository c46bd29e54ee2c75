"""From files to all results, and one more night: `update` beside the last release's commands."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from . import travian

_ROOT = Path(__file__).parents[1]
_LAST_RELEASE = Path("build/release-2/.venv")
_ANALYSES = ("relations", "moves", "leaders", "feeders", "newcomers", "changes")
ALL_RESULTS = [
    ["detect"],
    *(["analyze", name] for name in _ANALYSES),
    *(["forecast", name] for name in ("leavers", "guilds", "recommend")),
    ["report"],
]
"""The last release's commands that `update` stands for."""
_FOLDERS = (*travian.ACTIVITIES, "communities")


def last_release() -> Path:
    """The folder of its programs."""
    subprocess.run(["make", "--silent", _LAST_RELEASE], cwd=_ROOT, check=True)
    return _ROOT / _LAST_RELEASE / "bin"


def run() -> pd.DataFrame:
    """Each release has a new server, whose start is not timed."""
    table = pd.DataFrame(
        {
            "update": _seconds(Path(sys.executable).parent, _update),
            "last release": _seconds(last_release(), _by_hand),
        }
    )
    return table.assign(ratio=table["last release"] / table["update"]).reset_index(names="work")


def _update(new: dict[str, list[Path]]) -> Iterator[list]:
    if len(new["messages"]) > 1:
        yield ["init", "exports", "--world", "default"]
    yield ["update"]


def _by_hand(new: dict[str, list[Path]]) -> Iterator[list]:
    if new["messages"]:
        for activity in travian.ACTIVITIES:
            yield ["load", "interactions", *new[activity], "--activity", activity]
        yield ["load", "roster", *new["communities"], "--layout", "groups"]
        yield from ALL_RESULTS


def _seconds(programs: Path, commands) -> dict[str, float]:
    days = {"22 days": slice(-1), "one more night": slice(-1, None), "nothing new": slice(0)}
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        place = {"env": os.environ | {"GUILDGRAPH_HOME": f"{folder}/home"}, "cwd": folder}

        def call(*words: str | Path) -> None:
            subprocess.run(
                [programs / "guildgraph", *words], check=True, capture_output=True, **place
            )

        try:
            call("query", "RETURN 1")
            for work, chosen in days.items():
                new = {name: _deliver(name, chosen, Path(folder)) for name in _FOLDERS}
                start = time.perf_counter()
                for words in commands(new):
                    call(*words)
                seconds[work] = time.perf_counter() - start
        finally:
            call("db", "stop")
    return seconds


def _deliver(name: str, days: slice, folder: Path) -> list[Path]:
    (exports := folder / "exports" / name).mkdir(parents=True, exist_ok=True)
    return [Path(shutil.copy(x, exports)) for x in sorted(travian.folder(name).iterdir())[days]]
