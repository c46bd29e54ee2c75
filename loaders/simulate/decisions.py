"""The eventful world, with answers planted to a studio's questions too."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from ...model.tables import NO_GUILD
from ...model.time import WEEK, to_datetime
from .events import EventfulWorld
from .play import ZONES

_ALTS = 5


class StudioWorld(EventfulWorld):
    """It has `alts`, a `patch` that raises trade, and a segment that quits more often."""

    SPENDING_RISE = 0.5

    def __init__(self, players: int = 600, days: int = 21, seed: int = 0) -> None:
        super().__init__(players, days, seed)
        mains = self._ids[np.argsort(-self._rate.min(axis=0), kind="stable")]
        mains = mains[: min(_ALTS, players // 20)]
        self.alts = pd.DataFrame({"player": mains, "other": mains + "b"})
        self.patch = to_datetime(self.period.end - WEEK)
        everyone = np.arange(players)
        self._plant("trades", everyone, everyone, 0.4 * players, days - 7)

    def presence_days(self) -> Iterator[pd.DataFrame]:
        """An alt is online for the three sweeps after its main's last of the day."""
        alts = self.alts.set_index("player")["other"]
        for rows in super().presence_days():
            last = rows[rows["player"].isin(alts.index)].drop_duplicates("player", keep="last")
            last = last.assign(player=last["player"].map(alts), zone=ZONES[0], guild=NO_GUILD)
            later = [last.assign(time=last["time"] + pd.Timedelta(minutes=x)) for x in (10, 20, 30)]
            new = pd.concat(later)
            swept = new["time"].dt.floor("10min").isin(rows["time"].dt.floor("10min").unique())
            yield self._drop_blackout(pd.concat([rows, new[swept]]), "time")

    @cached_property
    def players(self) -> pd.DataFrame:
        """With a `device`. Nearly all who are gone for the last week have an `old` one."""
        gone = ~(self._rate[-7:].any(axis=0) | self._online[-7:].any(axis=0))
        old = self._random("devices").random(gone.size) < np.where(gone, 0.95, 0.15)
        return super().players.assign(device=np.where(old, "old", "new"))

    def spending(self, arms: pd.DataFrame) -> pd.DataFrame:
        """An experiment's outcome, which its treatment raises by `SPENDING_RISE`."""
        rate = pd.Series(self._rate[-7:].sum(axis=0), self._ids).reindex(arms["player"]).fillna(0)
        rate *= 1 + self.SPENDING_RISE * (arms["arm"] == "treatment").to_numpy(float)
        return arms[["player"]].assign(spending=self._random("spending").poisson(rate))
