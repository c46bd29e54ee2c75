"""Players: attributes such as skills, which have no time."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...model.errors import InputError
from ...model.frames import TEXT
from ...model.limits import FIELD_LENGTH
from ..files.header import LEFT_OUT, Fields
from ..files.rows import NO_NUMBER, NUMBER, Column, Rows
from ..files.table import Table
from .kind import Kind
from .layout import Lookup

_OWNED = re.compile(
    r"world|id|seconds_online|(leave|quit)_probability|(community|predicted|forecast|recommended)_.*",
    re.IGNORECASE,
)
_CODE = r"^(0\d+|\d{16,})$"
"""Digits that a number would not give back: 007, or an account id past a float's precision."""

_TOTAL = r"(?i)(grand )?(totals?|sum|average|mean):?"


class Attributes(Lookup):
    fields = Fields(("player",), ("level", "race", "class"), attributes=True)

    def __init__(self, *options: Any) -> None:
        super().__init__(*options)
        self._numeric: dict[str, bool] = {}

    def places(self, table: Table, mapping: Mapping[str, str]) -> dict[str, int]:
        places = super().places(table, mapping)
        for place, name in enumerate(table.header):
            if place not in places.values() and name not in ("", LEFT_OUT):
                if name in places:
                    raise InputError(f"{table.name} has two columns named {name!r}. Rename one.")
                places[name] = place
        for name in filter(_OWNED.fullmatch, places):
            raise InputError(
                f"{table.name} has a column {name!r}, a property that guildgraph sets. "
                f"Load it under another name, as in --map my_{name}={name}."
            )
        for name in (name for name in places if len(name) > FIELD_LENGTH or not name.isprintable()):
            raise InputError(f"{table.name}: {name[:60]!r} cannot be an attribute's name.")
        if len(places) == 1:
            raise InputError(f"{table.name} has players but no attributes.")
        self._choose_types(table, places)
        return places

    def _choose_types(self, table: Table, places: Mapping[str, int]) -> None:
        """An attribute is numeric if at least half its values are. The rest are then bad rows."""
        counts = {name: np.zeros(3, int) for name in places if name != "player"}
        for batch in table.batches():
            for name, count in counts.items():
                column = Column.of(batch.columns[places[name]])
                numeric = column.matches(NUMBER + r"|^[-+]?\d[\d.]*,[\d,.]+$")
                masks = (~column.matches(NO_NUMBER), numeric, column.matches(_CODE))
                count += [np.count_nonzero(each[column.codes]) for each in masks]
        for name, (filled, numbers, codes) in counts.items():
            numeric_here = bool(2 * numbers >= filled and not codes)
            if filled and self._numeric.setdefault(name, numeric_here) != numeric_here:
                here, before = ("numbers", "text") if numeric_here else ("text", "numbers")
                raise InputError(f"{name!r} holds {here} in {table.name}, but {before} elsewhere.")

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        columns = {"player": rows.name("player")}
        if len(rows) > 1 and re.fullmatch(_TOTAL, columns["player"][-1].as_py()):
            last = np.arange(len(rows)) == len(rows) - 1
            rows.refuse(last, rows.about("player", "in the last row sums up the others"))
        for name in rows.places:
            if self._numeric.get(name):
                columns[name] = pa.array(rows.number(name), from_pandas=True)
            elif name in self._numeric:
                columns[name] = rows.text(name)
            elif name != "player":
                columns[name] = pa.nulls(len(rows))
        return columns

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        return _retyped(super().combine(rows).set_index("player"))


def _union(stored: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The newer load replaces the attributes that it has, for the players that it names."""
    old, fresh = stored.set_index("player"), new.set_index("player")
    merged = old.reindex(old.index.union(fresh.index))
    for name, values in fresh.items():
        if name in old and len(others := old[name].drop(fresh.index, errors="ignore").dropna()):
            parts = [others, values.dropna()] if values.notna().any() else [others]
            numeric = all(map(pd.api.types.is_numeric_dtype, parts))
            values = pd.concat([part.astype("float64" if numeric else TEXT) for part in parts])
        merged[name] = values
    return _retyped(merged.sort_index())


def _retyped(attributes: pd.DataFrame) -> pd.DataFrame:
    """Give each column the type that its values call for: Int64, float64 or text."""

    def kind(values: "pd.Series[float]") -> Any:
        known = values.dropna()
        if len(known) and not pd.api.types.is_numeric_dtype(known):
            return TEXT
        numbers = known.to_numpy(float)
        return "Int64" if np.all((numbers % 1 == 0) & (np.abs(numbers) < 2**53)) else "float64"

    types = {name: kind(values) for name, values in attributes.items()}
    return attributes.astype(types).sort_index(axis="columns").reset_index()


KIND = Kind(
    "players",
    {"player": TEXT},
    players=("player",),
    key=("player",),
    layouts={"rows": Attributes},
    union=_union,
    on_contradiction="The newer values hold.",
)
"""Its kept rows also have a column for each attribute, in order of name."""
