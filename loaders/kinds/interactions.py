"""Interactions: messages, trades and other dealings between two players, and friendships."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.limits import INTERACTION_COUNT
from ...model.tables import INTERACTION_LOG
from ..arrays import greatest, mask, summed
from ..files.header import FILE_DATE, Fields
from ..files.rows import Rows
from .events import FRIENDSHIP
from .kind import Kind
from .layout import ChangeLog, KindLayout, to_frame
from .sample import Sample, is_id, map_flag, named

_KEY = ("time", "source", "target")
_ROW = (*_KEY, "event")

_SIGN_WORDS = r"(?i)neg(ative)?|dislike|down(vote)?|foe|enemy|hostile|distrust|oppose|against"
_AMOUNTS = (
    "amount amt value gold coin money price cost quantity qty total sum volume n num number times "
    "frequency freq strength damage message point rating score"
)
_NO_AMOUNTS = (
    "x y z lat lon latitude longitude level lvl rank index row line unnamed version year month day "
    "hour week server realm shard zone map channel type code status flag item no seq"
)


class Interactions(KindLayout):
    fields = Fields(("source", "target"), ("time", "count"))
    dated_by_name = True

    def review(self, sample: Sample) -> None:
        table, time = sample.table, sample.places.get("time")
        if time is None:
            self.refuse(table, sample.times(), "time", "it holds times, and the rows have none")
            table.notes.append("no times, so the ties hold for all time")
        elif table.header[time] == FILE_DATE:
            remedy = f"Name the time with --map time=NAME or --map time={FILE_DATE}"
            self.refuse(table, sample.times(), "time", "it holds times", remedy)
        self.review_events(sample, FRIENDSHIP)
        for name, values in sample.spare.items():
            numbers = values.str.match(r"[-+\d]").all() and not is_id(name)
            amount = numbers and named(name, _AMOUNTS)
            if amount or (numbers and not named(name, _NO_AMOUNTS)):
                against = values.str.match(r"-\d")
            else:
                against = values.str.fullmatch(_SIGN_WORDS) & (values.nunique() <= 5)
            if against.nunique() > 1:
                remedy = "Split the rows with --sql, as docs/recipes.md shows for ratings"
                self.refuse(table, [name], "sign", "some rows are for, some against", remedy)
            if amount and "count" not in {*sample.places, *self.mapping}:
                weigh = f"every row counts as 1. {map_flag('count', name)} would weigh the rows"
                table.warnings.append(weigh)

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        columns = _pairs(rows)
        count = rows.number("count") if "count" in rows.places else np.ones(len(rows))
        rows.refuse(count < 0, rows.about("count", "is below zero; --sql can split rows by sign"))
        rows.refuse(~(count > 0), rows.about("count", "is not above zero"))
        too_many = f"is over the limit of {INTERACTION_COUNT:,}"
        rows.refuse(count > INTERACTION_COUNT, rows.about("count", too_many))
        event, origins = pa.nulls(len(rows), pa.string()), np.full(len(rows), origin, np.int32)
        return columns | {"count": count, "event": event, "origin": origins}

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        """Repeats within a file add up. Between files they are an overlap: the largest wins."""
        if pc.count_distinct(rows["origin"]).as_py() == 1:
            return summed(to_frame(rows.drop_columns("origin")), _KEY, "count")
        within = summed(to_frame(rows), [*_KEY, "origin"], "count")
        return greatest(within.drop(columns="origin"), _KEY, "count")


class Friendships(ChangeLog):
    shape = INTERACTION_LOG
    fields = Fields(("time", "source", "target"), ("event",))
    vocabulary = FRIENDSHIP
    note = "a tie holds from when it is added until it is removed"

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        event = FRIENDSHIP.read(rows)
        return _pairs(rows) | {"count": np.ones(len(rows)), "event": event}


def _pairs(rows: Rows) -> dict[str, Any]:
    time, source, target = rows.time("time"), rows.name("source"), rows.name("target")
    rows.drop(mask(pc.equal(source, target)), "self-interaction")
    return {"time": time, "source": source, "target": target}


def _union(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Where loads overlap, the largest count wins."""
    return greatest(pd.concat([old, new]), _ROW, "count")


KIND = Kind(
    "interactions",
    INTERACTION_LOG,
    players=("source", "target"),
    key=_KEY,
    layouts={"rows": Interactions, "changes": Friendships},
    options=("activity", "stance"),
    union=_union,
    on_contradiction="The larger count holds.",
)
