"""Who was active when."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...model.time import Period
from ..compiled import Flags, Int64s


@dataclass(frozen=True)
class ActiveDays:
    """Being written to, attacked or listed on a roster does not make a player active."""

    players: "pd.Index[str]"
    rows: pd.DataFrame
    """For each `source` of rows, UTC `day` and `player` (a place in `players`), the `first` and
    `last` second at which they were active."""

    @cached_property
    def recorded(self) -> Int64s:
        """The days on which anyone was active, in order."""
        return np.unique(self.rows["day"].to_numpy(np.int64))

    def during(self, period: Period) -> Flags:
        player, first, last = self._columns
        inside = (last >= period.start) & (first < period.end)
        return np.bincount(player[inside], minlength=len(self.players)) > 0

    @cached_property
    def _columns(self) -> list[Int64s]:
        return [self.rows[name].to_numpy() for name in ("player", "first", "last")]

    @cached_property
    def _by_player(self) -> pd.DataFrame:
        return self.rows.sort_values("player", kind="stable")

    def of(self, ids: list[str]) -> "ActiveDays":
        """The same for a few players, who are numbered in the order given."""
        chosen = pd.Index(ids, dtype=self.players.dtype)
        numbers, sought = self._by_player["player"].to_numpy(), self.players.get_indexer(chosen)
        first, end = np.searchsorted(numbers, [sought, sought + 1])
        place = np.repeat(np.arange(len(chosen)), end - first)
        rows = first[place] + np.arange(len(place)) - np.searchsorted(place, place)
        return ActiveDays(chosen, self._by_player.take(rows).assign(player=place))
