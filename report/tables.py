"""A frame as a table on a page: which columns are shown, and how each value reads."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, cast

import pandas as pd

from ..model.errors import UsageError
from ..model.names import folded, guild_label, with_guild_labels
from ..model.words import UNKNOWN, moment, number, percent
from .blocks import Link

ROWS = 10
_ITEMS = 8
"""Of a list in one cell."""

_NARROW_COLUMNS = 3
"""A table with more is set as one card a row on a phone."""

_NUMBERS: dict[str, Callable[[Any], str]] = {
    "count": number,
    "number": lambda x: number(x, 0 if x % 1 == 0 else (abs(x) < 100) + (abs(x) < 10)),
    "tenths": lambda value: number(value, 1),
    "hundredths": lambda value: number(value, 2),
    "percent": percent,
    "small percent": lambda value: f"{value:.2%}",
}
_WORDS: dict[str, Callable[[Any], str]] = {
    **_NUMBERS,
    "bar": percent,
    "day": lambda value: moment(int(value.timestamp())),
    "clock": lambda value: moment(int(value.timestamp()), "%b %Y %H:%M"),
    "flag": lambda value: "yes" if value else "no",
    "guild": guild_label,
    "team": "Team {:.0f}".format,
    "community": "Community {:.0f}".format,
}
PAGES = ("world", "guild", "player", "team", "community")

Kind = Literal[
    "text", "sentence", "count", "number", "tenths", "hundredths", "percent", "small percent",
    "bar", "day", "clock", "flag", "world", "guild", "player", "team", "community",
]  # fmt: skip

Row = Mapping[Any, Any]


@dataclass(frozen=True)
class Column:
    heading: str
    kind: Kind = "text"
    mark: str | None = None
    """For a bar, the column with the share to compare it with."""
    named_by: str | None = None
    """The column whose text, where it has one, stands for this one's id."""

    @property
    def style(self) -> str:
        if self.kind in _NUMBERS and not self.named_by:
            return "number"
        return self.kind if self.kind in ("sentence", "bar", "day") else "name"


class Cell(NamedTuple):
    column: Column
    items: list[tuple[str, Link | None]]
    more: int = 0
    share: float | None = None
    mark: float | None = None

    @property
    def heading(self) -> str:
        """For a phone, which sets it before the value. `Team 32` needs none."""
        own = self.column.heading
        return "" if self.items[0][0].startswith(f"{own.removesuffix('s')} ") else own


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
    command: str = "explore"
    """Where the report's reader finds the rows that it leaves out."""

    @cached_property
    def shown(self) -> list[Row]:
        """A table that is only a little over its limit is shown whole."""
        whole = self.limit is None or (len(self.rows) <= 2 * self.limit <= 4 * ROWS)
        return records(self.rows.iloc[self.first :].iloc[: None if whole else self.limit])

    @cached_property
    def filled(self) -> dict[str, Column]:
        """The columns that have a value in some row that is shown."""
        return {
            name: column
            for name, column in self.columns.items()
            if any(_values(row[name]) or row.get(column.named_by) for row in self.shown)
        }

    @property
    def wide(self) -> bool:
        kinds = [column.kind for column in self.filled.values()]
        return len(kinds) > _NARROW_COLUMNS or "sentence" in kinds

    def cells(self) -> Iterator[list[Cell]]:
        for row in self.shown:
            yield [self._cell(name, row) for name in self.filled]

    def filtered(self, text: str) -> "Table":
        """The rows that show this text in a column of words, whatever its case and accents."""
        names = [x for x, column in self.columns.items() if column.style not in ("number", "bar")]
        sought = folded(text.strip())
        rows = [
            any(sought in folded(words) for name in names for words in self._words(name, row))
            for row in records(self.rows)
        ]
        return replace(self, rows=self.rows.loc[rows])

    def sorted(self, by: str) -> "Table":
        """By a column, or with `-` before it from the largest down. Blanks come last."""
        if (name := by.removeprefix("-")) not in self.columns:
            raise UsageError(f"sort must be one of {', '.join(self.columns)}, not {name!r}.")
        key = self.rows[name].reset_index(drop=True)
        if self.columns[name].style == "name" and self.columns[name].kind != "clock":
            texts = (folded(" ".join(self._words(name, row))) for row in records(self.rows))
            # Padded, so that Guild 9 comes before Guild 10.
            key = pd.Series([re.sub(r"\d+", lambda x: x[0].zfill(20), x) or None for x in texts])
        order = key.sort_values(ascending=by == name, kind="stable").index
        return replace(self, rows=self.rows.take(order.to_numpy()))

    def _words(self, name: str, row: Row) -> list[str]:
        column = self.columns[name]
        if row.get(column.named_by):
            return [with_guild_labels(row[column.named_by])]
        words = [_WORDS.get(column.kind, str)(each) for each in _values(row[name])]
        if column.kind not in ("text", "sentence"):
            return words
        ids = [x for x, each in self.columns.items() if each.kind == "guild"]
        return [with_guild_labels(x, (y for z in ids for y in _values(row[z]))) for x in words]

    def _cell(self, name: str, row: Row) -> Cell:
        column, words = self.columns[name], self._words(name, row)
        if not words:
            return Cell(
                column, [("none" if name == "guild" and "player" in row else UNKNOWN, None)]
            )
        links = [_link(column.kind, x, row) for x in _values(row[name])[:_ITEMS]] or [None]
        items = list(zip(words, links, strict=False))
        if column.kind == "bar":
            return Cell(column, items, share=row[name], mark=row.get(column.mark))
        return Cell(column, items, more=len(words) - len(items))


def records(rows: pd.DataFrame) -> list[Row]:
    """With None for what is missing."""
    values = rows.to_numpy(object, copy=True)
    values[pd.isna(values)] = None
    names = rows.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in values.tolist()]


def _values(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def _link(kind: str, value: Any, row: Row) -> Link | None:
    if kind not in PAGES or (kind == "community" and "activity" not in row):
        return None
    name = value if isinstance(value, str) else f"{value:.0f}"
    return Link(cast(Any, kind), name, row["activity"] if kind == "community" else None)


# Columns that many tables have.
PLAYER, GUILD = Column("Player", "player"), Column("Guild", "guild")
ACTIVITY, PLAYERS = Column("Activity"), Column("Players", "count")
EVIDENCE = Column("Evidence", "sentence")
