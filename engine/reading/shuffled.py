"""A dataset with one kind of structure shuffled away."""

import numpy as np
import pandas as pd

from ...analytics.chance import shuffles
from ...analytics.guilds.active import ActiveDays
from ...analytics.network.encounters import Encounters
from ...cypher.worlds import Activity
from ...model.results import Shuffle
from ...model.time import Period
from .dataset import Dataset


class ShuffledDataset(Dataset):
    def __init__(self, real: Dataset, shuffle: Shuffle, seed: int = 0) -> None:
        super().__init__(real.world, real.asked)
        self._real, self._shuffle, self._seed = real, shuffle, seed

    @property
    def memberships(self) -> pd.DataFrame:
        rows = self._real.memberships
        if Shuffle.GUILDS not in self._shuffle:
            return rows
        return shuffles.shuffle_guilds(rows, np.random.default_rng(self._seed))

    @property
    def active(self) -> ActiveDays:
        return self._real.active

    def spells(self, period: Period) -> pd.DataFrame:
        rows = self._real.spells(period)
        if Shuffle.DAYS not in self._shuffle:
            return rows
        return shuffles.shift_days(rows, np.random.default_rng(self._seed))

    def encounters(self, activity: Activity, start: int) -> list[Encounters]:
        found = self._real.encounters(activity, start)
        random = np.random.default_rng([self._seed, *activity.name.encode()])
        if Shuffle.PARTNERS in self._shuffle:
            found = [shuffles.shuffle_partners(each, random) for each in found]
        if Shuffle.TIMES in self._shuffle:
            found = [shuffles.shuffle_times(each, random) for each in found]
        return found
