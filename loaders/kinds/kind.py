"""What every kind of data declares."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...model.errors import UsageError
from ...model.identity import Forgotten
from ...model.tables import Shape
from ...model.time import Period
from ..arrays import Ints, distinct
from ..files.options import ReadOptions, Sources
from ..files.trace import Trace
from .layout import KindLayout


def all_rows(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    return distinct(pd.concat([old, new]))


@dataclass(frozen=True)
class Kind:
    name: str
    shape: Shape
    """Of its kept rows."""
    players: tuple[str, ...]
    """The columns that hold players' ids."""
    key: tuple[str, ...]
    """The columns that identify a row. Rows that agree on these alone contradict each other."""
    layouts: Mapping[str, type[KindLayout]]
    """The ways in which files hold it, by the name that `--layout` takes. The first is usual."""
    options: tuple[str, ...] = ()
    """Those that it takes of `activity`, `no_guild`, `stance` and `zones`."""
    union: Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame] = all_rows
    """Joins an older load's rows and a newer one's, in canonical order. Unless its docstring says
    otherwise it is commutative, associative and idempotent, so the order of loads is free."""
    on_contradiction: str = "Both now count."
    """What `union` makes of two rows that contradict each other."""
    comparable: Callable[[pd.DataFrame], pd.DataFrame] = lambda pairs: pairs
    """Of pairs of new and earlier rows with one key, those that ought to agree."""
    check_against: Callable[[pd.DataFrame, pd.DataFrame], None] = lambda old, new: None
    """Refuses a day's new rows if they cannot stand beside the earlier ones."""
    masked: Callable[[pd.DataFrame, Forgotten], pd.DataFrame] = lambda rows, forgotten: rows
    """Hides forgotten players' ids where other players' rows hold them."""

    def read(
        self,
        sources: Sources,
        options: ReadOptions | None = None,
        layout: str | None = None,
        activity: str | None = None,
        no_guild: Sequence[str] = (),
    ) -> AbstractContextManager[Trace]:
        """Read and check everything on entry."""
        return self.layout(layout)(activity, no_guild).read(sources, options or ReadOptions())

    def layout(self, name: str | None) -> type[KindLayout]:
        if name and name not in self.layouts:
            raise UsageError(f"--layout must be one of {', '.join(self.layouts)}, not {name!r}.")
        return self.layouts[name or next(iter(self.layouts))]

    def merge(self, old: pd.DataFrame | None, new: pd.DataFrame) -> pd.DataFrame:
        """One day's rows after a further load. `new` is in canonical order already."""
        return new if old is None else self.union(old, new)

    def without(self, rows: pd.DataFrame, forgotten: Forgotten) -> pd.DataFrame:
        named = np.any([forgotten.among(rows[column]) for column in self.players], axis=0)
        return self.masked(rows[~named].reset_index(drop=True), forgotten)

    def span(self, rows: pd.DataFrame) -> tuple[Ints, Ints]:
        return self.layout(None).span(rows)

    def time(self, rows: pd.DataFrame) -> Ints:
        """The second at which each row counts. It is kept under that day."""
        return self.span(rows)[1]

    def covers(self, rows: pd.DataFrame) -> Period:
        first, last = self.span(rows)
        return Period(int(first.min()), int(last.max()) + 1)
