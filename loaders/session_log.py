"""Sessions from a game's own log of its groups.

As with presence, the sessions whose last second falls in a day depend only on the rows filed within
`presence.REACH` days of it.
"""

import numpy as np
import pandas as pd

from ..model.tables import PLAYED, table
from ..model.time import DAY, HOUR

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


def _stretches(rows: pd.DataFrame, keys: list[str], pause: int) -> "pd.Series[int]":
    """Number the stretches of rows that share `keys` and have no `pause` between them."""
    new_key = (rows[keys] != rows[keys].shift()).any(axis=1)
    busy_until = rows["end"].groupby(new_key.cumsum()).cummax().shift(fill_value=0)
    return (new_key | (rows["start"] >= busy_until + pause)).astype(int).cumsum()
