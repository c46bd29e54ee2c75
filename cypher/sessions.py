"""Session nodes and their PLAYED relationships."""

import logging
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..model.frames import TEXT
from ..model.tables import PLAYED, ending_in, table
from ..model.time import Period
from .columns import BATCH, batches, pages
from .database import Database
from .jobs import Job
from .players import PlayerNodes
from .runs import mark_outdated

log = logging.getLogger("guildgraph")

_STORED = {**PLAYED, "node": TEXT}
_PAGE = 2_500
"""Sessions read in one transaction, each with all its players."""


def read_played(database: Database, world: str, activity: str, period: Period) -> pd.DataFrame:
    """The `PLAYED` rows of the sessions whose last second is in the period, with their `node`."""
    seek: dict[str, Any] = {"world": world, "activity": activity, "end": period.end}
    paging: dict[str, Any] = {"by": "ended", "first": period.start + 1, "limit": _PAGE}
    found = list(pages(database, "sessions.played", **paging, **seek))

    def column(name: str) -> list[Any]:
        return list(chain.from_iterable(page[name] for page in found))

    sizes = [len(group) for group in column("player")]
    run = np.repeat(np.arange(len(sizes)), sizes)
    of_sessions = {
        name: pd.array(column(name), _STORED[name]).take(run)
        for name in ("session", "zone", "side", "certainty", "node")
    }
    times = {x: np.fromiter(chain(*column(x)), np.int64, len(run)) for x in ("start", "end")}
    players = pd.array([*chain(*column("player"))], TEXT)
    activities = pd.array([activity], TEXT).repeat(len(run))
    columns = {"run": run, "activity": activities, "player": players, **of_sessions, **times}
    return table(_STORED, columns)


def read_stored(job: Job, period: Period) -> dict[str, pd.DataFrame]:
    """`read_played` of every activity."""
    activities = [row["name"] for row in job.read("activities.all")]
    return {name: read_played(job.database, job.world, name, period) for name in activities}


def sync_sessions(
    job: Job,
    players: PlayerNodes,
    period: Period,
    stored: Mapping[str, pd.DataFrame],
    played: pd.DataFrame,
) -> None:
    """Make the period hold exactly the given sessions that end in it, writing only differences."""
    played = ending_in(played, period)
    for activity in sorted({*stored, *played["activity"].unique()}):
        new = played[played["activity"] == activity]
        old = stored.get(activity, table(_STORED))
        if len(old):
            new_prints, old_prints = _fingerprints(new), _fingerprints(old)
            new, old = new[~new_prints.isin(old_prints)], old[~old_prints.isin(new_prints)]
        changed_ends = [*old.groupby("run")["end"].max(), *new.groupby("run")["end"].max()]
        if changed_ends:
            mark_outdated(job, activity, min(changed_ends) - 1)
        for node, run in _successors(job, old, new).items():
            (columns,) = _as_columns(players, new[new["run"] == run])
            job.run_later("sessions.update", node=node, **columns)
            new, old = new[new["run"] != run], old[old["node"] != node]
        for batch in batches(old[["node"]]):
            job.run_later("sessions.delete", node=list(dict.fromkeys(batch["node"])))
        for columns in _as_columns(players, new.sort_values("run", kind="stable")):
            job.run_later("sessions.create", activity=activity, **columns)


def _successors(job: Job, old: pd.DataFrame, new: pd.DataFrame) -> dict[str, int]:
    """For each old session that carries users' own data, the new one that it has become.

    That overlaps it in time, and has either its id or half of its players.
    """
    found = (job.read("sessions.annotated", **b) for b in batches(old[["node"]].drop_duplicates()))
    annotated = [node for records in found for node in records[0]["node"]]
    if not annotated:
        return {}
    old = old[old["node"].isin(annotated)].fillna({"zone": ""})
    pairs = old.merge(new.fillna({"zone": ""}), on="player", suffixes=("_was", ""))
    pairs = pairs[(pairs["start"] < pairs["end_was"]) & (pairs["start_was"] < pairs["end"])]
    pairs = pairs.assign(same=pairs["session"] == pairs["session_was"])
    pairs = pairs[pairs["same"] | (pairs["zone"] == pairs["zone_was"])]
    shared = pairs.groupby(["same", "node", "run"])["player"].nunique().reset_index()
    players = shared["node"].map(old.groupby("node")["player"].nunique()).astype(int)
    shared = shared[shared["same"] | (2 * shared["player"] >= players)]
    best = shared.sort_values(["same", "player"], ascending=False, kind="stable")
    best = best.drop_duplicates("node").drop_duplicates("run")
    if lost := len(annotated) - len(best):
        log.warning("%d session(s) that carried data of your own no longer exist.", lost)
    return dict(zip(best["node"], best["run"], strict=True))


def _fingerprints(played: pd.DataFrame) -> "pd.Series[int]":
    """For each row, a hash of its whole session that ignores the order of rows."""
    content = played[["session", "zone", "side", "certainty", "player", "start", "end"]]
    content = content.fillna({"zone": "", "side": "", "certainty": 1.0})
    return pd.util.hash_pandas_object(content, index=False).groupby(played["run"]).transform("sum")


def _as_columns(players: PlayerNodes, played: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Batches of whole sessions, whose rows lie together. `first` says where each one's start."""
    if played.empty:
        return
    first = np.flatnonzero(played["run"].diff().ne(0))
    heads = played.iloc[first]
    arrived, left = played["start"].to_numpy(), played["end"].to_numpy()
    sessions = {
        "id": heads["session"].tolist(),
        **{name: [x or None for x in heads[name].fillna("").tolist()] for name in ("zone", "side")},
        "certainty": [x if x < 1 else None for x in heads["certainty"].tolist()],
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
        yield {
            "first": (first[low : high + 1] - first[low]).tolist(),
            **{name: column[low:high] for name, column in sessions.items()},
            **{name: column[first[low] : first[high]] for name, column in parts.items()},
        }
