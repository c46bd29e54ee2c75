"""The Arrow type that holds a run of nested Python values, such as decoded JSON.

Arrow's own inference fails on mixed values, rounds long ids and turns some text into times.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from ...model.limits import COLUMNS, NESTING
from .table import LISTS, cell_text, too_deep, too_wide

SCALAR = "$value"
"""The key for a plain value that stands where other records have an object."""

_MAP_KEYS = 500
"""An inner object with more keys than this is a map: its keys are data, such as ids."""

_TEXT = pa.string()
_TYPES = [
    ({"bool"}, pa.bool_()),
    ({"int", "negative", "long", "negative long"}, pa.int64()),
    ({"int", "long", "unsigned"}, pa.uint64()),
    ({"int", "negative", "float"}, pa.float64()),
]
"""The first type that holds all the sorts of value seen. Failing these, it is text."""


@dataclass
class Tally:
    """What all parts of one shape count together."""

    source: str
    keys: int = 0
    rebuilt: int = 0
    """How often a part changed so much that earlier values must be added again."""
    mixed: set[str] = field(default_factory=set)
    """Keys that hold both text and other values."""


class Shape:
    def __init__(self, tally: Tally, depth: int = 0, key: str = "") -> None:
        if depth > NESTING:
            raise too_deep(tally.source)
        self._tally, self._depth, self._key = tally, depth, key
        self._sorts: set[str] = set()
        self._fields: dict[str, Shape] | None = None
        self._items: Shape | None = None
        self._map_values: Shape | None = None
        self._scalar: pa.DataType = pa.null()

    def add_all(self, values: Sequence[Any]) -> None:
        rebuilt = None
        while rebuilt != self._tally.rebuilt:
            rebuilt = self._tally.rebuilt
            for value in values:
                self._add(value)

    def _add(self, value: Any) -> None:
        if _is_null(value):
            return
        if isinstance(value, LISTS) and self._items is None:
            self._items = self._rebuild()
        if self._items is not None:
            for item in value if isinstance(value, LISTS) else [value]:
                self._items._add(item)
        elif isinstance(value, dict) or self._fields is not None or self._map_values:
            self._add_object(value if isinstance(value, dict) else {SCALAR: value})
        elif (sort := _sort(value)) not in self._sorts:
            self._sorts.add(sort)
            wider = next((to for fit, to in _TYPES if self._sorts <= fit), _TEXT)
            self._tally.rebuilt += len(self._sorts) > 1 and wider != self._scalar
            self._scalar = wider
            if wider is _TEXT and len(self._sorts) > 1:
                self._tally.mixed.add(self._key)

    def _add_object(self, value: dict[Any, Any]) -> None:
        if self._map_values is None and self._fields is None:
            inner = self._rebuild()
            if self._depth and value and all(str(key).isdigit() for key in value):
                self._map_values = inner
            else:
                self._fields = {}
        for key, item in value.items():
            (self._map_values or self._field(str(key)))._add(item)

    def _field(self, key: str) -> "Shape":
        assert self._fields is not None
        if key not in self._fields:
            if self._depth and len(self._fields) >= _MAP_KEYS:
                self._map_values = self._rebuild()
                return self._map_values
            self._tally.keys += 1
            if self._tally.keys > COLUMNS:
                raise too_wide(self._tally.source)
            self._fields[key] = Shape(self._tally, self._depth + 1, key)
        return self._fields[key]

    def _rebuild(self) -> "Shape":
        """Forget what was added here, and return a shape for the level below."""
        self._tally.rebuilt += bool(self._sorts or self._fields is not None or self._map_values)
        self._tally.keys -= len(self._fields or ())
        self._sorts, self._fields, self._map_values = set(), None, None
        return Shape(self._tally, self._depth + 1)

    @property
    def type(self) -> pa.DataType:
        if self._items:
            return pa.list_(self._items.type)
        if self._map_values:
            return pa.map_(pa.string(), self._map_values.type)
        if self._fields is not None:
            return pa.struct([(key, shape.type) for key, shape in self._fields.items()])
        return self._scalar

    def array(self, values: Sequence[Any]) -> pa.Array:
        """Values that have been added, as an array of this shape's type."""
        return pa.array([self._fitted(value) for value in values], self.type)

    def _fitted(self, value: Any) -> Any:
        if _is_null(value):
            return None
        if self._items:
            return list(map(self._items._fitted, value if isinstance(value, LISTS) else [value]))
        if self._sorts:
            if self._scalar is not _TEXT or (isinstance(value, str) and value.isascii()):
                return value
            # JSON can escape half of a surrogate pair, which Arrow's text cannot hold.
            return cell_text(value).encode(errors="backslashreplace").decode()
        pairs = (value if isinstance(value, dict) else {SCALAR: value}).items()
        if self._map_values:
            return [(str(key), self._map_values._fitted(item)) for key, item in pairs]
        return {str(key): self._field(str(key))._fitted(item) for key, item in pairs}


def _is_null(value: Any) -> bool:
    return value is None or value is pd.NA or (isinstance(value, float) and value != value)


def _sort(value: Any) -> str:
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, float):
        return "float"
    if not isinstance(value, int) or not -(2**63) <= value < 2**64:
        return "text"
    if abs(value) < 2**53:  # A float holds these exactly.
        return "negative" if value < 0 else "int"
    return "negative long" if value < 0 else "long" if value < 2**63 else "unsigned"
