"""Sessions: groups that the game logged itself.

As with presence, the sessions whose last second falls in a day depend only on the rows kept within
`groups.derive.REACH` days of it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...model.errors import LimitError
from ...model.limits import GROUP_SIZE, SESSION_HOURS
from ...model.tables import PLAYED, SESSION_LOG, table
from ...model.time import DAY, HOUR, iso
from ..files.rows import Rows
from ..files.spool import Spool
from ..files.trace import Times
from .columns import fields
from .kind import Kind
from .layout import KindLayout, to_frame

IDLE = 3 * HOUR
"""An id that nobody has used for this long names a new session when it is used again."""


class Parts(KindLayout):
    """A row is one player's part in one session."""

    shape = SESSION_LOG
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

    @staticmethod
    def span(rows: pd.DataFrame | pa.Table) -> tuple[Times, Times]:
        return rows["start"].to_numpy(), rows["end"].to_numpy() - 1

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        for _, rows in spool:
            check_group_sizes(to_frame(rows))


KIND = Kind(
    "sessions",
    SESSION_LOG,
    players=("player",),
    key=("session", "activity", "player", "start"),
    layouts={"rows": Parts},
    span=Parts.span,
)


def derive_logged(rows: pd.DataFrame) -> pd.DataFrame:
    """`PLAYED` from `SESSION_LOG` rows, whatever their order.

    Rows with one id and activity are one session until it has stood empty for `IDLE`. One that has
    lasted a whole day starts anew at each midnight. A player's overlapping rows in it become one.
    """
    if rows.empty:
        return table(PLAYED)
    rows = rows.sort_values(["activity", "session", "start", "end", "zone"], ignore_index=True)
    use = _stretches(rows, ["activity", "session"], IDLE)
    first_whole_day = (rows["start"].groupby(use).transform("min") + DAY - 1) // DAY
    day = np.maximum((rows["end"] - 1) // DAY, first_whole_day)
    rows["run"] = rows.groupby([use, day]).ngroup()
    rows["zone"] = rows.groupby("run")["zone"].transform("first")

    rows = rows.sort_values(["run", "player", "start"], ignore_index=True)
    stay = _stretches(rows, ["run", "player"], 1)
    rows["end"] = rows["end"].groupby(stay).transform("max")
    return table(PLAYED, dict(rows[~stay.duplicated()].reset_index(drop=True)))


def combine_sessions(recovered: pd.DataFrame, logged: pd.DataFrame) -> pd.DataFrame:
    """Both `PLAYED` tables as one. Logged sessions get negative numbers, so that none clash."""
    return pd.concat([recovered, logged.assign(run=-1 - logged["run"])], ignore_index=True)


def check_group_sizes(rows: pd.DataFrame) -> None:
    """Refuse `SESSION_LOG` rows that put more than `GROUP_SIZE` players in one session."""
    if not (rows["session"].value_counts() > GROUP_SIZE).any():
        return
    played = derive_logged(rows)
    sizes = played.groupby("run")["player"].nunique()
    if sizes.max() > GROUP_SIZE:
        largest = played[played["run"] == sizes.idxmax()]
        raise LimitError(
            f"Session {largest['session'].iloc[0]!r} of {iso(largest['start'].min())} has "
            f"{sizes.max():,} players, and the limit is {GROUP_SIZE:,}. If that column "
            "names places and not groups, use --map session=COLUMN or `load presence`."
        )


def _stretches(rows: pd.DataFrame, keys: list[str], pause: int) -> "pd.Series[int]":
    """Number the stretches of rows that share `keys` and have no `pause` between them."""
    new_key = (rows[keys] != rows[keys].shift()).any(axis=1)
    busy_until = rows["end"].groupby(new_key.cumsum()).cummax().shift(fill_value=0)
    return (new_key | (rows["start"] >= busy_until + pause)).astype(int).cumsum()
