"""The zone table: which zones hold which activity, and how large a group can be there."""

import re
from collections.abc import Iterable
from importlib.resources import files
from itertools import compress

import numpy as np
import pandas as pd

from ...model.tables import ZONES, table
from ..arrays import Ints

WORLD = "world"
"""The activity of open zones, where being in the same place ties nobody."""


def wow_zones() -> pd.DataFrame:
    """World of Warcraft through Wrath of the Lich King, with a row for each spelling.

    The table is model-compiled. Dungeons have the size of a party, and a raid whose size differs
    between modes or versions of the game has the largest. Battlegrounds and arenas have
    the size of one side.
    """
    with files(__package__).joinpath("wow_zones.csv").open(encoding="utf-8") as text:
        listed = pd.read_csv(text, keep_default_na=False, na_values={"size": [""]})
    listed["zone"] = list(map(_spellings, listed["zone"], listed["also"]))
    return table(ZONES, dict(listed.explode("zone", ignore_index=True)))


def unknown_zones(names: Iterable[str], zones: pd.DataFrame) -> list[str]:
    """The names that the table lacks, sorted. They count as open world."""
    distinct = sorted(set(names))
    return list(compress(distinct, find_zones(distinct, zones) < 0))


def find_zones(names: Iterable[str], zones: pd.DataFrame) -> Ints:
    """Each name's row in the table, or -1. Case, spacing and apostrophes do not matter."""
    exact = {name: row for row, name in enumerate(zones["zone"])}
    loose = {_key(name): exact[name] for name in sorted(exact)}
    return np.array([exact.get(name, loose.get(_key(name), -1)) for name in names], np.int64)


def _key(name: str) -> str:
    return re.sub(r"[\s_'\N{RIGHT SINGLE QUOTATION MARK}]", "", name).casefold()


def _spellings(zone: str, also: str) -> list[str]:
    names = [zone, *filter(None, also.split("|"))]
    return names + [name.removeprefix("The ") for name in names if name.startswith("The ")]
