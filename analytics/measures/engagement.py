"""Time online against the number of activities (Pang and Chen's Table 3)."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def time_by_activities(activities: NDArray[np.int64], minutes: NDArray[np.float64]) -> pd.DataFrame:
    """Players and their minutes online, for each number of activities that someone has.

    Totals mix how many players there are with how long each stays, so both are given.
    """
    players = pd.DataFrame({"activities": activities, "minutes": minutes})
    seen = players[(activities > 0) | (minutes > 0)]
    return (
        seen.groupby("activities")["minutes"]
        .agg(players="size", minutes="sum", minutes_per_player="mean", median_minutes="median")
        .reset_index()
    )
