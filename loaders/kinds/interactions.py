"""Interactions: messages, trades and other dealings between two players, and friendships."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.limits import INTERACTION_COUNT
from ...model.tables import INTERACTION_LOG
from ..files.rows import Rows, mask
from ..files.table import Table
from ..sorting import greatest, summed
from .columns import fields
from .events import FRIENDSHIP
from .kind import Kind
from .layout import ChangeLog, KindLayout, refuse_overlooked_times, review_events, to_frame
from .sample import Sample, is_id, map_flag, named, unused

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


class Dealings(KindLayout):
    fields = fields(("source", "target"), ("time", "count"))

    def choose(
        self, table: Table, places: dict[str, int], mapping: Mapping[str, str]
    ) -> dict[str, int]:
        refuse_overlooked_times(table, places, mapping)
        if "time" not in places:
            table.notes.append("no times, so the ties hold for all time")
        return places

    def review(self, sample: Sample, mapping: Mapping[str, str]) -> None:
        review_events(sample, FRIENDSHIP, mapping)
        for name, values in sample.spare.items():
            if is_id(name) or (named(name, _NO_AMOUNTS) and not named(name, _AMOUNTS)):
                against = values.str.fullmatch(_SIGN_WORDS)
            else:
                against = values.str.fullmatch(rf"{_SIGN_WORDS}|-[\d.,]+")
            few = values.nunique() <= 5 or values.str.match(r"[-+\d]").all()
            if few and against.any() and not against.all() and "sign" not in mapping:
                raise unused(
                    sample.table,
                    name,
                    "sign",
                    "it is for on some rows and against on others",
                    "Split the rows with --sql, as docs/recipes.md shows for ratings",
                )
            amount = named(name, _AMOUNTS) and values.str.match(r"[-+\d]").all() and not is_id(name)
            if amount and "count" not in {*sample.places, *mapping}:
                sample.table.warnings.append(
                    f"every row counts as 1. {map_flag('count', name)} would weigh the rows"
                )

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        time, source, target = rows.time("time"), rows.name("source"), rows.name("target")
        count = rows.number("count") if "count" in rows.places else np.ones(len(rows))
        rows.refuse(count < 0, rows.about("count", "is below zero; --sql can split rows by sign"))
        rows.refuse(~(count > 0), rows.about("count", "is not above zero"))
        too_many = f"is over the limit of {INTERACTION_COUNT:,}"
        rows.refuse(count > INTERACTION_COUNT, rows.about("count", too_many))
        rows.drop(mask(pc.equal(source, target)), "self-interaction")
        return {
            "time": time,
            "source": source,
            "target": target,
            "count": count,
            "event": pa.nulls(len(rows), pa.string()),
            "origin": np.full(len(rows), origin, np.int32),
        }

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        """Repeats within a file add up. Between files they are an overlap: the largest wins."""
        within = summed(to_frame(rows), [*_KEY, "origin"], "count")
        overlap = within.pop("origin").nunique() > 1
        return greatest(within, _KEY, "count") if overlap else within


class Friendships(ChangeLog):
    shape = INTERACTION_LOG
    fields = fields(("time", "source", "target"), ("event",))
    vocabulary = FRIENDSHIP

    def choose(
        self, table: Table, places: dict[str, int], mapping: Mapping[str, str]
    ) -> dict[str, int]:
        table.notes.append("a tie holds from when it is added until it is removed")
        return places

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        event, time = FRIENDSHIP.read(rows), rows.time("time")
        source, target = rows.name("source"), rows.name("target")
        rows.drop(mask(pc.equal(source, target)), "self-interaction")
        count = np.ones(len(rows))
        return {"time": time, "source": source, "target": target, "count": count, "event": event}


def _union(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Where loads overlap, the largest count wins."""
    return greatest(pd.concat([old, new]), _ROW, "count")


KIND = Kind(
    "interactions",
    INTERACTION_LOG,
    players=("source", "target"),
    key=_KEY,
    layouts={"rows": Dealings, "changes": Friendships},
    options=("activity", "stance"),
    union=_union,
    on_contradiction="The larger count holds.",
)
