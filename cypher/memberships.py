"""Guild nodes and MEMBER_OF intervals."""

import pandas as pd

from ..model.tables import MEMBERSHIPS
from ..model.time import FOREVER
from .columns import batches, from_columns
from .database import Database
from .jobs import Job
from .players import PlayerNodes


def read_memberships(database: Database, world: str, since: int) -> pd.DataFrame:
    """The `MEMBERSHIPS` that had not ended before `since`, with their `relationship`."""
    records = database.read("memberships.since", world=world, since=since)
    rows = from_columns({**MEMBERSHIPS, "relationship": "str"}, records)
    return rows.sort_values(["player", "start"], ignore_index=True)


def sync_memberships(
    job: Job, players: PlayerNodes, stored: pd.DataFrame, wanted: pd.DataFrame
) -> None:
    """Turn the stored intervals into the wanted ones.

    An interval whose end moves is updated in place. A replay starts from the intervals that were
    open before it, so those must survive a crash between two transactions.
    """
    rows = wanted.merge(stored, how="outer", on=["player", "guild", "start"], suffixes=("", "_was"))
    for batch in batches(rows.loc[rows["end"].isna(), ["relationship"]]):
        job.run("memberships.delete", **batch)

    rows = rows[rows["end"].notna() & (rows["end"] != rows["end_was"])].astype({"end": "int64"})
    for batch in batches(rows.loc[rows["relationship"].notna(), ["relationship", "end"]]):
        job.run("memberships.set_end", forever=FOREVER, **batch)

    new = rows.loc[rows["relationship"].isna(), list(MEMBERSHIPS)]
    for batch in batches(new[["guild"]].drop_duplicates()):
        job.run("memberships.ensure_guilds", **batch)
    for batch in batches(new.assign(player=players.of(new["player"]))):
        job.run("memberships.create", forever=FOREVER, **batch)
    job.run("memberships.delete_empty_guilds")
