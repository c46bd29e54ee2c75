"""Guild nodes and MEMBER_OF intervals."""

import pandas as pd

from ..model.frames import TEXT
from ..model.tables import MEMBERSHIPS
from ..model.time import FOREVER
from .columns import batches, read_table
from .database import Database
from .jobs import Job
from .players import PlayerNodes


def read_memberships(database: Database, world: str, since: int) -> pd.DataFrame:
    """The `MEMBERSHIPS` that had not ended before `since`, with their `relationship`."""
    shape = {**MEMBERSHIPS, "relationship": TEXT}
    rows = read_table(database, "memberships.since", shape, by="end", first=since, world=world)
    return rows.sort_values(["player", "start"], ignore_index=True)


def sync_memberships(
    job: Job, players: PlayerNodes, stored: pd.DataFrame, wanted: pd.DataFrame
) -> None:
    """Turn the stored intervals into the wanted ones.

    An interval whose end moves is updated in place. A replay starts from the intervals that were
    open before it, so those must survive a crash between two transactions.
    """
    rows = wanted.merge(stored, how="outer", on=["player", "guild", "start"], suffixes=("", "_was"))
    gone = stored[stored["relationship"].isin(rows.loc[rows["end"].isna(), "relationship"])]

    rows = rows[rows["end"].notna() & (rows["end"] != rows["end_was"])].astype({"end": "int64"})
    for batch in batches(rows.loc[rows["relationship"].notna(), ["relationship", "end"]]):
        job.run("memberships.set_end", forever=FOREVER, **batch)

    new = rows.loc[rows["relationship"].isna(), list(MEMBERSHIPS)]
    for batch in batches(new.assign(player=players.of(new["player"]))):
        job.run("memberships.create", forever=FOREVER, **batch)

    pairs = gone.merge(wanted, on=["player", "guild"], suffixes=("_was", ""))
    pairs = pairs[(pairs["start"] < pairs["end_was"]) & (pairs["start_was"] < pairs["end"])]
    for batch in batches(pairs[["relationship", "start"]]):
        job.run("memberships.pass_on", **batch)
    for batch in batches(gone[["relationship"]]):
        job.run("memberships.delete", **batch)
