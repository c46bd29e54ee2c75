"""Sessions from a game's own log of its groups.

As with presence, the sessions whose last second falls in a day depend only on the rows filed within
`presence.REACH` days of it.
"""

import numpy as np
import pandas as pd

from ..model import limits
from ..model.errors import LimitError
from ..model.tables import PLAYED, table
from ..model.time import DAY, HOUR, iso

IDLE = 3 * HOUR
"""An id that nobody has used for this long names a new session when it is used again."""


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


def check_group_sizes(rows: pd.DataFrame) -> None:
    """Refuse `SESSION_LOG` rows that put more than `limits.GROUP_SIZE` players in one session."""
    if not (rows["session"].value_counts() > limits.GROUP_SIZE).any():
        return
    played = derive_logged(rows)
    sizes = played.groupby("run")["player"].nunique()
    if sizes.max() > limits.GROUP_SIZE:
        largest = played[played["run"] == sizes.idxmax()]
        raise LimitError(
            f"Session {largest['session'].iloc[0]!r} of {iso(largest['start'].min())} has "
            f"{sizes.max():,} players, and the limit is {limits.GROUP_SIZE:,}. If that column "
            "names places and not groups, use --map session=COLUMN or `load presence`."
        )


def _stretches(rows: pd.DataFrame, keys: list[str], pause: int) -> "pd.Series[int]":
    """Number the stretches of rows that share `keys` and have no `pause` between them."""
    new_key = (rows[keys] != rows[keys].shift()).any(axis=1)
    busy_until = rows["end"].groupby(new_key.cumsum()).cummax().shift(fill_value=0)
    return (new_key | (rows["start"] >= busy_until + pause)).astype(int).cumsum()
