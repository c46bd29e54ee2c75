"""What an analysis gives, how it was made, and whether it still holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any, Literal

import pandas as pd

from .roles import Columns
from .tables import with_period
from .time import Period

Tables = Mapping[str, pd.DataFrame]

State = Literal["fresh", "stale", "missing", "unavailable"]


@dataclass(frozen=True)
class Provenance:
    revision: int
    """That of the world's data."""
    version: str
    """That of the analysis."""
    options: Mapping[str, Any]
    """Those that are not at their defaults, as JSON holds them."""
    inputs: str = ""
    """The stamps of the other results that it was made from."""
    period: Period = Period()  # noqa: RUF009
    reaches_end: bool = True
    """Whether the period ends with the data."""


@dataclass(frozen=True)
class Result:
    name: str
    provenance: Provenance
    tables: Tables
    columns: Mapping[str, Columns]
    on_demand: Mapping[str, Callable[[], pd.DataFrame]] = field(default_factory=dict)
    """Tables that take long and are seldom wanted. They are never stored."""

    def __getitem__(self, name: str) -> pd.DataFrame:
        table = self.tables[name] if name in self.tables else self.on_demand[name]()
        return with_period(table, self.provenance.period)

    def clip(self, shown: Period) -> "Result":
        """For those that are worked out whole, and shown in part. The caller cuts the rows."""
        period = self.provenance.period.clip(shown)
        return replace(self, provenance=replace(self.provenance, period=period))


@dataclass(frozen=True)
class Status:
    result: str
    state: State
    period: Period | None = None
    reason: str | None = None


Statuses = Mapping[str, Status]
"""By the result's name."""


class Shuffle(Flag):
    """What a null model leaves to chance."""

    PARTNERS = auto()
    """Whom each player deals with on a day."""
    TIMES = auto()
    """When each interaction happens."""
    GUILDS = auto()
    """Which guild each membership is of."""
    DAYS = auto()
    """On which days each player is online."""
