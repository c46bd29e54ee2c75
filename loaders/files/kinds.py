"""The rules for presence, sessions and interactions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model import tables
from ...model.errors import InputError
from ...model.limits import INTERACTION_COUNT, SESSION_HOURS
from ...model.time import HOUR
from ..kinds.columns import GameLayout, fields, guilds
from ..merge import distinct, greatest, summed
from ..session_log import check_group_sizes
from .header import LEFT_OUT
from .options import ReadOptions
from .rows import Column, Rows, mask
from .spool import Spool
from .table import Table
from .times import looks_like_time
from .trace import Times


def to_frame(rows: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = rows.combine_chunks().to_pandas(use_threads=False)
    for name in {"level", "size"} & set(frame):
        frame[name] = rows[name].to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return frame


def spare_columns(table: Table, places: Mapping[str, int]) -> dict[str, list[str]]:
    """The first values of each column that no field uses, unless `--columns` left it out."""
    spare = [
        at for at, name in enumerate(table.header) if at not in places.values() and name != LEFT_OUT
    ]
    batch = next(table.batches(), None) if spare else None
    if batch is None:
        return {}
    values = {table.header[at]: Column.of(batch.columns[at][:1000]).values for at in spare}
    return {name: [text for text in each.to_pylist() if text] for name, each in values.items()}


def spare_times(table: Table, places: Mapping[str, int]) -> str | None:
    """The name of an unused column that holds times."""
    for name, values in spare_columns(table, places).items():
        # Long ids pass for Unix times, but their names give them away.
        if values and not name.lower().endswith("id") and all(map(looks_like_time, values[:5])):
            return name
    return None


def refuse_overlooked_times(table: Table, places: Mapping[str, int], options: ReadOptions) -> None:
    """Times are optional in some files, but a column of them must not be missed for its name."""
    if "time" not in {*places, *options.mapping} and (name := spare_times(table, places)):
        raise InputError(
            f"{table.name} has no time column, but {name!r} holds times. Use it with "
            f"--map 'time={name}', or load the rows as undated with --map time={LEFT_OUT}."
        )


class Presence(GameLayout):
    fields = fields(("time", "player", "zone"), ("guild", "level", "race", "class"))

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        return {
            "time": rows.time("time"),
            "player": rows.name("player"),
            "zone": rows.name("zone"),
            "guild": guilds(rows),
            "level": rows.whole_number("level"),
            "race": rows.text("race"),
            "class": rows.text("class"),
        }

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        return distinct(to_frame(rows), list(tables.PRESENCE))


class Sessions(GameLayout):
    fields = fields(("session", "player", "activity", "start", "end"), ("zone",))

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        columns = {field: rows.name(field) for field in ("session", "player", "activity")}
        start, end = rows.time("start"), rows.time("end")
        rows.refuse(end < start, rows.about("end", "is before the start"))
        too_long = f"is past the limit of {SESSION_HOURS} hours after the start"
        rows.refuse(end - start > SESSION_HOURS * HOUR, rows.about("end", too_long))
        columns |= {"zone": rows.text("zone"), "start": start, "end": end}
        rows.drop(end == start, "no time played")
        return columns

    def span(self, rows: pa.Table) -> tuple[Times, Times]:
        return rows["start"].to_numpy(), rows["end"].to_numpy() - 1

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        for _, rows in spool:
            check_group_sizes(to_frame(rows))

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        return distinct(to_frame(rows), list(tables.SESSION_LOG))


class Interactions(GameLayout):
    fields = fields(("source", "target"), ("time", "count"))

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        places = super().places(table, options)
        refuse_overlooked_times(table, places, options)
        if "time" not in places:
            table.notes.append("no times, so the ties hold for all time")
        return places

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        time, source, target = rows.time("time"), rows.name("source"), rows.name("target")
        count = rows.number("count") if "count" in rows.places else np.ones(len(rows))
        rows.refuse(~(count > 0), rows.about("count", "is not above zero"))
        too_many = f"is over the limit of {INTERACTION_COUNT:,}"
        rows.refuse(count > INTERACTION_COUNT, rows.about("count", too_many))
        rows.drop(mask(pc.equal(source, target)), "self-interaction")
        origins = np.full(len(rows), origin, np.int32)
        return {"time": time, "source": source, "target": target, "count": count, "origin": origins}

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        """Repeats within a file add up. Between files they are an overlap: the largest wins."""
        key = ["time", "source", "target"]
        within = summed(to_frame(rows), [*key, "origin"], "count")
        overlap = within.pop("origin").nunique() > 1
        return greatest(within, key, "count") if overlap else within
