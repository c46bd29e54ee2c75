"""A frame as a table on a page: which columns are shown, and how each value reads."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, cast

import pandas as pd

from ..model.words import UNKNOWN, moment, number, percent
from .blocks import Link

ROWS = 10
_ITEMS = 12
"""Of a list in one cell."""

_NARROW_COLUMNS = 3
"""A table with more is set as one card a row on a phone."""

_NUMBERS: dict[str, Callable[[Any], str]] = {
    "count": number,
    "tenths": lambda value: number(value, 1),
    "hundredths": lambda value: number(value, 2),
    "percent": percent,
    "small percent": lambda value: f"{value:.2%}",
}
_OTHERS: dict[str, Callable[[Any], str]] = {
    "bar": percent,
    "day": lambda value: moment(int(value.timestamp())),
    "flag": lambda value: "yes" if value else "no",
    "team": "Team {:.0f}".format,
    "community": "Community {:.0f}".format,
}
_PAGES = ("world", "guild", "player", "team", "community")

Kind = Literal[
    "text", "sentence", "count", "tenths", "hundredths", "percent", "small percent", "bar", "day",
    "flag", "world", "guild", "player", "team", "community",
]  # fmt: skip


@dataclass(frozen=True)
class Column:
    heading: str
    kind: Kind = "text"
    mark: str | None = None
    """For a bar, the column with the share to compare it with."""

    @property
    def style(self) -> str:
        if self.kind in _NUMBERS:
            return "number"
        return self.kind if self.kind in ("sentence", "bar", "day") else "name"


class Cell(NamedTuple):
    column: Column
    items: list[tuple[str, Link | None]]
    more: int = 0
    share: float | None = None
    mark: float | None = None


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    name: str
    """In the explorer, the address of all its rows and of their CSV."""
    caption: str
    rows: pd.DataFrame
    columns: Mapping[str, Column]
    limit: int | None = ROWS
    first: int = 0

    @property
    def shown(self) -> pd.DataFrame:
        return self.rows.iloc[self.first :].iloc[: self.limit]

    @property
    def filled(self) -> dict[str, Column]:
        """The columns that have a value in some row that is shown."""
        shown = self.shown
        return {
            name: column
            for name, column in self.columns.items()
            # pandas 2.2.2 fails to explode a column of Arrow strings.
            if column.kind == "guild" or shown[name].astype(object).explode().notna().any()
        }

    @property
    def wide(self) -> bool:
        kinds = [column.kind for column in self.filled.values()]
        return len(kinds) > _NARROW_COLUMNS or "sentence" in kinds

    def cells(self) -> Iterator[list[Cell]]:
        rows, columns = self.shown, self.filled
        for row in rows.astype(object).where(rows.notna(), None).to_dict("records"):
            yield [_cell(column, row[name], row) for name, column in columns.items()]


def _cell(column: Column, value: Any, row: Mapping[Any, Any]) -> Cell:
    if value is None:
        return Cell(column, [("none" if column.kind == "guild" else UNKNOWN, None)])
    values = value if isinstance(value, list) else [value]
    words = _NUMBERS.get(column.kind) or _OTHERS.get(column.kind, str)
    items = [(words(each), _link(column.kind, each, row)) for each in values[:_ITEMS]]
    if column.kind == "bar":
        return Cell(column, items, share=value, mark=row.get(column.mark))
    return Cell(column, items or [(UNKNOWN, None)], more=max(len(values) - _ITEMS, 0))


def _link(kind: str, value: Any, row: Mapping[Any, Any]) -> Link | None:
    if kind not in _PAGES:
        return None
    name = value if isinstance(value, str) else f"{value:.0f}"
    return Link(cast(Any, kind), name, row["activity"] if kind == "community" else None)


# Columns that many tables have.
PLAYER, GUILD = Column("Player", "player"), Column("Guild", "guild")
ACTIVITY, PLAYERS = Column("Activity"), Column("Players", "count")
EVIDENCE = Column("Evidence", "sentence")
