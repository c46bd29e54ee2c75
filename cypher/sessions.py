"""Session nodes and their PLAYED relationships."""

from itertools import chain, pairwise

import numpy as np
import pandas as pd

from ..model.tables import PLAYED, table
from ..model.time import Period
from .columns import BATCH, batches
from .database import Database
from .jobs import Job
from .players import PlayerNodes
from .runs import mark_outdated


def read_played(database: Database, world: str, activity: str, period: Period) -> pd.DataFrame:
    """The `PLAYED` rows of the sessions whose last second is in the period, with their `node`."""
    (record,) = database.read(
        "sessions.played", world=world, activity=activity, start=period.start, end=period.end
    )
    run = np.repeat(np.arange(len(record["node"])), [len(group) for group in record["player"]])
    of_sessions = {
        name: np.array(record[name], object)[run] for name in ("session", "zone", "node")
    }
    of_players = {name: list(chain(*record[name])) for name in ("player", "start", "end")}
    columns = {"run": run, "activity": activity, **of_sessions, **of_players}
    return table({**PLAYED, "node": "object"}, columns)


def sync_sessions(job: Job, players: PlayerNodes, period: Period, played: pd.DataFrame) -> None:
    """Make the period hold exactly the given sessions that end in it, writing only differences."""
    ends = played.groupby("run")["end"].transform("max")
    played = played[(period.start < ends) & (ends <= period.end)]
    activities = {row["name"] for row in job.read("worlds.activity_names")}
    for activity in sorted(activities.union(played["activity"].unique())):
        new = played[played["activity"] == activity]
        old = read_played(job.database, job.world, activity, period)
        if len(old):
            new_prints, old_prints = _fingerprints(new), _fingerprints(old)
            new, old = new[~new_prints.isin(old_prints)], old[~old_prints.isin(new_prints)]
        changed_ends = [*old.groupby("run")["end"].max(), *new.groupby("run")["end"].max()]
        if changed_ends:
            mark_outdated(job, activity, min(changed_ends) - 1)
        for batch in batches(old[["node"]].drop_duplicates()):
            job.run_later("sessions.delete", **batch)
        if len(new):
            _create(job, players, activity, new.sort_values("run", kind="stable"))


def _fingerprints(played: pd.DataFrame) -> "pd.Series[int]":
    """For each row, a hash of its whole session that ignores the order of rows."""
    content = played[["session", "zone", "player", "start", "end"]].fillna({"zone": ""})
    return pd.util.hash_pandas_object(content, index=False).groupby(played["run"]).transform("sum")


def _create(job: Job, players: PlayerNodes, activity: str, played: pd.DataFrame) -> None:
    first = np.flatnonzero(played["run"].diff().ne(0))
    heads = played.iloc[first]
    arrived, left = played["start"].to_numpy(), played["end"].to_numpy()
    sessions = {
        "id": heads["session"].tolist(),
        "zone": [zone or None for zone in heads["zone"].fillna("").tolist()],
        "start": np.minimum.reduceat(arrived, first).tolist(),
        "end": np.maximum.reduceat(left, first).tolist(),
    }
    parts = {
        "player": players.of(played["player"]),
        "arrived": arrived.tolist(),
        "left": left.tolist(),
    }
    cuts = np.unique(first // (BATCH // 2), return_index=True)[1]
    first = np.append(first, len(played))
    for low, high in pairwise([*cuts, len(heads)]):
        job.run_later(
            "sessions.create",
            activity=activity,
            first=(first[low : high + 1] - first[low]).tolist(),
            **{name: column[low:high] for name, column in sessions.items()},
            **{name: column[first[low] : first[high]] for name, column in parts.items()},
        )
