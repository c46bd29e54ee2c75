"""LINKED relationships: ties that hold until they are removed, such as friendships."""

import pandas as pd

from ..model.frames import TEXT
from ..model.tables import LINKS
from ..model.time import FOREVER, UNDATED
from .columns import batches, read_table
from .database import Database
from .jobs import Job
from .players import PlayerNodes
from .runs import mark_outdated

_KEY = ["source", "target", "start"]


def read_links(database: Database, world: str, activity: str) -> pd.DataFrame:
    """All of an activity's `LINKS` in order of start, each with its `relationship`."""
    seek = {"world": world, "activity": activity, "forever": FOREVER}
    shape = {**LINKS, "relationship": TEXT}
    return read_table(database, "links.all", shape, by="start", first=UNDATED, **seek)


def sync_links(job: Job, players: PlayerNodes, activity: str, links: pd.DataFrame) -> None:
    """Make the activity hold exactly these links, writing only differences."""
    stored = read_links(job.database, job.world, activity).rename(columns={"end": "stored"})
    links = links.merge(stored, how="outer", on=_KEY)
    links = links[links["end"] != links["stored"]]
    if links.empty:
        return
    gone, new = links["end"].isna(), links["stored"].isna()
    changed_at = links[["end", "stored"]].min(axis="columns").mask(gone | new, links["start"])
    mark_outdated(job, activity, int(changed_at.min()))
    links = links.assign(end=links["end"].fillna(FOREVER).astype("int64"))
    for batch in batches(links.loc[gone, ["relationship"]]):
        job.run_later("interactions.delete", **batch)
    for batch in batches(links.loc[~gone & ~new, ["relationship", "end"]]):
        job.run_later("links.set_end", forever=FOREVER, **batch)
    links = links.loc[new, list(LINKS)]
    links = links.assign(source=players.of(links["source"]), target=players.of(links["target"]))
    for batch in batches(links):
        job.run_later("links.create", activity=activity, forever=FOREVER, **batch)
