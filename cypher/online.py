"""Time online, and the stretches in which the game was observed."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median_low

import pandas as pd

from ..model.tables import OBSERVED, ONLINE, stack, table
from ..model.time import DAY, Period
from .database import Database, Transaction
from .jobs import Job
from .players import PlayerNodes


@dataclass(frozen=True)
class Coverage:
    observed: pd.DataFrame
    """`OBSERVED` stretches, joined across midnight."""
    interval: int | None
    """The usual seconds between sweeps."""


def read_online(database: Database, world: str, period: Period) -> pd.DataFrame:
    """The `ONLINE` rows of every day that the period touches."""
    days = database.read("online.days", world=world, **_touched(period))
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
) -> None:
    """Replace the whole days of the period, and move the players' totals by the difference."""
    online = online[online["day"].between(period.start, period.end - 1)]
    observed = observed[observed["start"].between(period.start, period.end - 1)]
    online_by_day = dict(iter(online.sort_values("player").groupby("day")))
    days = []
    for day, stretches in observed.groupby(observed["start"] // DAY * DAY):
        present = online_by_day.get(day, online.iloc[:0])
        midnight = int(stretches["start"].iloc[0]) // DAY * DAY
        days.append(
            {
                "day": midnight,
                "interval": intervals.get(midnight),
                "players": present["player"].tolist(),
                "seconds": present["seconds"].tolist(),
                "starts": stretches["start"].tolist(),
                "ends": stretches["end"].tolist(),
            }
        )
    old = read_online(job.database, job.world, period)
    change = pd.concat([online, old.assign(seconds=-old["seconds"])])
    totals = change.groupby("player", as_index=False)[["seconds"]].sum().query("seconds != 0")
    nodes = players.of(totals["player"])

    def work(transaction: Transaction) -> None:
        transaction.run("online.replace", world=job.world, days=days, **_touched(period))
        transaction.run("online.add_to_totals", player=nodes, seconds=totals["seconds"].tolist())

    job.write_later(work)


def _touched(period: Period) -> dict[str, int]:
    return {"start": period.start - period.start % DAY, "end": period.end}
