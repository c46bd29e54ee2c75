"""What an analysis declares. The runner does all else."""

from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass, fields
from typing import Any, Generic, TypeVar

import pandas as pd

from ...cypher.results import Record, ResultWriter
from ...model import RESULTS_VERSION
from ...model.results import Shuffle, Tables
from ...model.roles import Columns
from ...model.time import Period
from ..options import Options
from ..reading.dataset import Dataset
from ..reading.world import listed

O = TypeVar("O", bound=Options)  # noqa: E741

Computed = Mapping[str, pd.DataFrame | Callable[[], pd.DataFrame]]
"""Tables with real ids, and times in seconds. One that is a function is made on demand."""


@dataclass(frozen=True)
class Null:
    """Shuffled data in which an analysis must find next to nothing."""

    shuffle: Shuffle
    findings: Callable[[Tables], Sized] = lambda tables: next(iter(tables.values()))
    """The rows that make a claim, by default those of the main table."""


@dataclass(frozen=True, kw_only=True)
class Analysis(Generic[O]):
    name: str
    command: str
    version: int
    """Raise it whenever the same data gives another result. That makes stored ones stale."""
    options: type[O]
    needs: Sequence[Callable[[Dataset, O], object]] = ()
    """Quick checks, each of which raises `NoDataError` with what the world lacks."""
    seasonal: bool = False
    """Whether it covers only the last season unless it is given a start."""
    period: Callable[[Dataset, O], Period] = lambda data, _: data.period
    compute: Callable[[Dataset, O], Computed]
    tables: Mapping[str, Columns]
    """The first is the main one."""
    store: Callable[[ResultWriter, Tables, O], None] = lambda writer, *_: writer.finish()
    """What it shows in the graph, besides the tables that every stored result has."""
    null: Null | None = None
    """Only one that describes the data, or is judged by a backtest, goes without."""
    caution: str | None = None
    """What a reader must know before acting on it."""
    reads_detections: bool = False
    ranked: bool = False
    """Whether the rows' order is a ranking that no one column gives, and so survives pseudonyms."""

    @property
    def full_version(self) -> str:
        """Nearly all rest on ties or communities, so a change to those counts too."""
        return f"{self.version}.{RESULTS_VERSION}"

    def scope(self, data: Dataset, options: O) -> Dataset:
        """The part of the data that it covers with these options."""
        data = data.since(options.period().start)
        return data.season(listed(getattr(options, "activities", None))) if self.seasonal else data

    def stored_options(self, record: Record | None) -> dict[str, Any]:
        """Those of its stored result that this version still takes."""
        stored = record.provenance.options if record else {}
        return {x.name: stored[x.name] for x in fields(self.options) if x.name in stored}
