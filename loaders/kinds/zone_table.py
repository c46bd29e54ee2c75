"""The user's own table of zones, which `load presence` takes with --zones."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import mask
from ..files.header import Fields
from ..files.options import ReadOptions, Source
from ..files.rows import Rows
from .layout import Lookup

_OPEN_WORLD = pa.array(["zone", "city", "sea", "transit", "open world"])


def read_zones(source: Source, encoding: str = "utf-8") -> pd.DataFrame:
    with _Zones().read(source, ReadOptions(encoding=encoding)) as trace:
        return next(trace.days())[1]


class _Zones(Lookup):
    fields = Fields(("zone", "activity"), ("size",))

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        zone, activity = rows.name("zone"), pc.utf8_lower(rows.name("activity"))
        size = rows.whole_number("size")
        too_small = mask(pc.less(size, 1).fill_null(False))
        rows.refuse(too_small, rows.about("size", "is not above zero"))
        activity = pc.if_else(pc.is_in(activity, _OPEN_WORLD), "world", activity)
        return {"zone": zone, "activity": activity, "size": size}
