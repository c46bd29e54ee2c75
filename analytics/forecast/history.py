"""All that a forecast may know."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ...model.frames import TEXT
from ...model.tables import OBSERVED, PLAYED, Shape, table
from ...model.time import WEEK

SIGHTINGS: Shape = {"time": "int64", "player": TEXT, "seconds": "int64", "level": "Int64"}
"""A player was online at `time`, which stands for this many `seconds` of play."""


@dataclass(frozen=True, slots=True)
class History:
    """A world as it was known just before `moment`, in the shapes of `model.tables`.

    Memberships reach back to the beginning. The rest need only cover the last `reach` seconds.
    """

    moment: int
    memberships: pd.DataFrame
    interactions: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    played: pd.DataFrame = field(default_factory=lambda: table(PLAYED))
    sightings: pd.DataFrame = field(default_factory=lambda: table(SIGHTINGS))
    observed: pd.DataFrame = field(default_factory=lambda: table(OBSERVED))
    links: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Of some activities in `interactions`."""
    hostile: frozenset[str] = frozenset()
    """Activities whose ties are no friendship."""
    accounts: "pd.Series[str] | None" = None
    """That of each player who has one."""


def reach(horizon: int) -> int:
    """How far back a forecast looks: five horizons to learn from, and a week before the first."""
    return 5 * max(horizon, WEEK) + WEEK
