"""Time online, and the stretches in which the game was observed."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

from ..model.tables import OBSERVED, ONLINE, stack, table
from ..model.time import DAY, Period
from .columns import BATCH
from .database import Database
from .jobs import Job, step
from .players import PlayerNodes

_TOTALS = 3 * BATCH
"""Players whose total moves in one transaction."""


@dataclass(frozen=True)
class Coverage:
    observed: pd.DataFrame
    """`OBSERVED` stretches, joined across midnight."""
    interval: int | None
    """The usual seconds between sweeps."""


def read_online(database: Database, world: str, period: Period) -> pd.DataFrame:
    """The `ONLINE` rows of every day that the period touches."""
    days = sorted(map(tuple, database.read("online.days", world=world, **_touched(period))))
    return stack(
        ONLINE,
        (table(ONLINE, {"day": day, "player": ids, "seconds": times}) for day, ids, times in days),
    )


def read_coverage(database: Database, world: str, period: Period) -> Coverage:
    days = database.read("online.coverage", world=world, **_touched(period))
    starts = {start for day in days for start in day["starts"]}
    ends = {end for day in days for end in day["ends"]}
    observed = table(OBSERVED, {"start": sorted(starts - ends), "end": sorted(ends - starts)})
    observed = observed.clip(period.start, period.end).query("start < end").reset_index(drop=True)
    intervals = [day["interval"] for day in days if day["interval"]]
    return Coverage(observed, median_low(intervals) if intervals else None)


def sync_online(
    job: Job,
    players: PlayerNodes,
    period: Period,
    online: pd.DataFrame,
    observed: pd.DataFrame,
    intervals: Mapping[int, int],
    only: "pd.Index[str] | None" = None,
) -> None:
    """Replace the whole days of the period, and move the players' totals by the difference.

    Each transaction moves some players in both places, so the two agree whenever it stops.
    With `only`, no other player's node is touched or created.
    """
    online = online[online["day"].between(period.start, period.end - 1)]
    observed = observed[observed["start"].between(period.start, period.end - 1)]
    old = read_online(job.database, job.world, period)
    change = pd.concat([online, old.assign(seconds=-old["seconds"])])
    totals = change.groupby("player", as_index=False)[["seconds"]].sum().query("seconds != 0")
    totals = totals if only is None else totals[totals["player"].isin(only)]

    for first in range(0, max(len(totals), 1), _TOTALS):
        moved, waiting = totals[first : first + _TOTALS], totals[first + _TOTALS :]["player"]
        rows = [online[~online["player"].isin(waiting)], old[old["player"].isin(waiting)]]
        days = _days(pd.concat(rows), observed, intervals)
        nodes, seconds = players.of(moved["player"]), moved["seconds"].tolist()
        job.write_later(
            step("online.replace", days=days, **_touched(period)),
            step("online.add_to_totals", player=nodes, seconds=seconds),
        )


def _days(
    online: pd.DataFrame, observed: pd.DataFrame, intervals: Mapping[int, int]
) -> list[dict[str, Any]]:
    present = dict(iter(online.sort_values("player").groupby("day")))
    stretches = dict(iter(observed.groupby(observed["start"] // DAY * DAY)))
    return [
        {
            "day": day,
            "interval": intervals.get(day),
            "players": present.get(day, online[:0])["player"].tolist(),
            "seconds": present.get(day, online[:0])["seconds"].tolist(),
            "starts": stretches.get(day, observed[:0])["start"].tolist(),
            "ends": stretches.get(day, observed[:0])["end"].tolist(),
        }
        for day in np.union1d(online["day"], observed["start"] // DAY * DAY).tolist()
    ]


def _touched(period: Period) -> dict[str, int]:
    return {"start": period.start - period.start % DAY, "end": period.end}
