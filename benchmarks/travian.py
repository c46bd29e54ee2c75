"""The Travian trace as frames. Day 1 is 1 December 2009, and days start at 05:00 UTC."""

import os
from functools import cache
from pathlib import Path

import pandas as pd

from guildgraph.model.time import DAY

FIRST_SECOND = 1_259_643_600
DAYS = 23
TIMEZONE = "America/New_York"
"""Load the roster with this, so that its dates start at 05:00 UTC too."""


def folder(name: str) -> Path:
    """`messages`, `trades`, `attacks` or `communities`."""
    return Path(os.environ["GUILDGRAPH_DATA"]) / "travian" / name


def day_end(day: int) -> int:
    return FIRST_SECOND + day * DAY


@cache
def interactions(activity: str = "messages") -> pd.DataFrame:
    """Rows of `time` in seconds, `source` and `target`, by time, without those to oneself."""
    types = {"time": "int64", "source": "str", "target": "str"}
    files = sorted(folder(activity).glob("*.csv"))
    rows = pd.concat([pd.read_csv(file, names=list(types), dtype=types) for file in files])
    return rows[rows.source != rows.target].sort_values("time", kind="stable", ignore_index=True)


@cache
def alliances(day: int) -> "pd.Series[int]":
    """Each allied player's alliance on that day. The numbers mean nothing on another day."""
    lines = (folder("communities") / f"communities-2009-12-{day:02}.txt").read_text().splitlines()
    return pd.Series({player: row for row, line in enumerate(lines) for player in line.split()})
