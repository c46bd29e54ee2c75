"""The user's own table of zones, which `load presence` takes with --zones."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..files.header import plain
from ..files.options import ReadOptions, Source
from ..files.rows import Rows, mask
from ..files.table import Table
from .columns import fields
from .layout import Lookup

_OPEN_WORLD = pa.array(["zone", "city", "sea", "transit", "open world"])


def read_zones(source: Source, encoding: str = "utf-8") -> pd.DataFrame:
    with _Zones().read(source, ReadOptions(encoding=encoding)) as trace:
        return next(trace.days())[1]


class _Zones(Lookup):
    fields = fields(("zone", "activity"), ("size",))
    _kaggle = False

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        places = super().places(table, options)
        keys = [plain(name) for name in table.header]
        self._kaggle = {"zonename", "continent", "subzone"} <= set(keys)
        if self._kaggle:  # Its `Zone` is the region around the place.
            places["zone"] = keys.index("zonename")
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
