"""The rules for the two undated tables: players' attributes, and zones."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError
from ...model.limits import FIELD_LENGTH
from ..kinds.columns import GameLayout, fields
from ..merge import distinct, narrowed
from .header import LEFT_OUT, plain
from .kinds import to_frame
from .options import ReadOptions
from .rows import NO_NUMBER, NUMBER, Column, Rows, mask
from .spool import Spool
from .table import Table

_OWNED = re.compile(
    r"world|id|seconds_online|(leave|quit)_probability|(community|predicted|forecast|recommended)_.*",
    re.IGNORECASE,
)
_CODE = r"^(0\d+|\d{16,})$"
"""Digits that a number would not give back: 007, or an account id past a float's precision."""

_TOTAL = r"(?i)(grand )?(totals?|sum|average|mean):?"
_OPEN_WORLD = pa.array(["zone", "city", "sea", "transit", "open world"])


class Players(GameLayout):
    fields = fields(("player",), ("level", "race", "class"), attributes=True)

    def __init__(self) -> None:
        self._numeric: dict[str, bool] = {}
        self._first_seen: dict[str, str] = {}

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        places = super().places(table, options)
        for place, name in enumerate(table.header):
            if place not in places.values() and name not in ("", LEFT_OUT):
                if name in places:
                    raise InputError(f"{table.name} has two columns named {name!r}. Rename one.")
                places[name] = place
        for name in places:
            if _OWNED.fullmatch(name):
                raise InputError(
                    f"{table.name} has a column {name!r}, a property that guildgraph sets. "
                    f"Load it under another name, as in --map my_{name}={name}."
                )
            if len(name) > FIELD_LENGTH or not name.isprintable():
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
                raise InputError(
                    f"{name!r} holds numbers in one of {self._first_seen[name]} and {table.name}, "
                    "and text in the other."
                )
            if filled:
                self._first_seen.setdefault(name, table.name)

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        columns = {"player": rows.name("player")}
        if len(rows) and re.fullmatch(_TOTAL, last := columns["player"][-1].as_py()):
            rows.table.warnings.append(f"the last row, {last!r}, is read as a player")
        for name in rows.places:
            if self._numeric.get(name):
                columns[name] = pa.array(rows.number(name), from_pandas=True)
            elif name in self._numeric:
                columns[name] = rows.text(name)
            elif name != "player":
                columns[name] = pa.nulls(len(rows))
        return columns

    def span(self, rows: pa.Table) -> tuple[Any, Any]:
        return super().span(rows.select(["player"]))  # An attribute may be named `time`.

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        for _, rows in spool:
            _refuse_clashes(rows.to_pandas(), "player", names)

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        frame = rows.to_pandas().groupby("player").first()
        return narrowed(frame.sort_index(axis="columns")).reset_index()


class Zones(GameLayout):
    fields = fields(("zone", "activity"), ("size",))
    _kaggle = False

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        places = super().places(table, options)
        keys = [plain(name) for name in table.header]
        self._kaggle = {"zonename", "continent", "subzone"} <= set(keys)
        if self._kaggle:  # Its `Zone` is the region around the place.
            places["zone"] = keys.index("zonename")
            table.warnings.append(
                "Kaggle's list has no raids, so a dungeon for over five players is read as one. "
                "It mistypes some zones; without --zones, the built-in table is used"
            )
        return places

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        zone, activity = rows.name("zone"), pc.utf8_lower(rows.name("activity"))
        size = rows.whole_number("size")
        too_small = mask(pc.less(size, 1).fill_null(False))
        rows.refuse(too_small, rows.about("size", "is not above zero"))
        activity = pc.if_else(pc.is_in(activity, _OPEN_WORLD), "world", activity)
        if self._kaggle:
            by_size = pc.if_else(pc.greater(size.fill_null(5), 5), "raid", "party")
            activity = pc.if_else(pc.equal(activity, "dungeon"), by_size, activity)
            activity = pc.if_else(pc.equal(activity, "event"), "world", activity)
        return {"zone": zone, "activity": activity, "size": size}

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        for _, rows in spool:
            _refuse_clashes(to_frame(rows), "zone", names)

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        return distinct(to_frame(rows), ["zone", "activity", "size"]).drop_duplicates(
            "zone", keep="last", ignore_index=True
        )


def _refuse_clashes(rows: pd.DataFrame, key: str, names: Sequence[str]) -> None:
    """Rows may repeat a key, but not disagree about it."""
    repeated = rows[rows.duplicated(key, keep=False)]
    for column, counts in repeated.groupby(key).nunique().items():
        if (counts > 1).any():
            which = counts.idxmax()
            values = repeated.loc[repeated[key] == which, str(column)].dropna().unique().tolist()
            where = names[0] if len(names) == 1 else "The files"
            raise InputError(
                f"{where}: {key} {which!r} has both {values[0]!r} and {values[1]!r} as {column}. "
                f"Keep one row for each {key}."
            )
