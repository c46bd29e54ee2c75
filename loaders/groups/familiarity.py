"""How much two visitors of a zone played together in the weeks before.

The evidence is the groups that times alone gave, never those that this evidence shaped. Otherwise
each week would depend on the one before, back to the first.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from ...model.time import DAY, HOUR
from .sweeps import Ints
from .visits import changes, ranks

HISTORY = 14
"""The days before a visit that count."""

_STRANGER = 3
"""Hours with nobody that are added to each history, so that one short meeting says little."""


def familiarity(
    history: pd.DataFrame, player: Ints, start: Ints, end: Ints, block: Ints
) -> coo_array:
    """From 0 to 1, for each two visits of a block: the cosine of their players' earlier attendance.

    `history` has `run`, `start`, `end` and the `player` numbers of these visits.
    """
    closed = history.groupby("run")["end"].transform("max").to_numpy()
    span = max(closed.max(initial=0), start.max()) + 1
    key = history["player"].to_numpy() * span + closed
    order = np.argsort(key)
    # No visit may draw on a later day than that of any session in its block.
    midnight = -(-pd.Series(end).groupby(block).transform("min").to_numpy() // DAY) * DAY
    first, last = (
        np.searchsorted(key[order], player * span + time, side="right")
        for time in ((start - HISTORY * DAY).clip(min=0), np.minimum(start, midnight))
    )
    visit = np.repeat(np.arange(len(player)), last - first)
    row = order[first[visit] + ranks(changes(visit))]
    column, columns = pd.factorize(history["run"].to_numpy()[row] * len(block) + block[visit])
    seconds = (history["end"] - history["start"]).to_numpy()[row]
    starts = np.append(0, np.cumsum(last - first))
    spent = csr_array((seconds, column, starts), shape=(len(player), len(columns)))
    spent.sum_duplicates()
    total = np.repeat(spent.sum(axis=1) + _STRANGER * HOUR, np.diff(spent.indptr))
    # Whole numbers, so that sums are exact in any order.
    spent.data = np.rint(1024 * np.sqrt(spent.data / total))
    return coo_array(spent @ spent.T / 1024**2)
