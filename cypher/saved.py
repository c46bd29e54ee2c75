"""Users' own properties on what a replacing load takes away. They return if its rows do."""

from collections.abc import Iterable, Sequence

import neo4j
import pandas as pd

from ..model.time import Period
from .columns import batches
from .jobs import Job

_BUILT_IN = ("world", "id", "activity", "zone", "side", "at", "count", "start", "end", "until")


def save_period(job: Job, period: Period, activity: str) -> None:
    """Those of guilds, and of the sessions and relationships that a rebuild could delete."""
    activities = [activity] if activity else [row["name"] for row in job.read("activities.all")]
    where = {"start": period.start, "end": period.end, "activities": activities}
    _save(job, [*job.read("saved.annotated", ours=_BUILT_IN, **where), *job.read("saved.guilds")])


def save_players(job: Job, ids: Iterable[str]) -> None:
    for batch in batches(pd.DataFrame({"id": sorted(ids)})):
        _save(job, job.read("saved.players", **batch))


def _save(job: Job, records: Sequence[neo4j.Record]) -> None:
    built_in = {*_BUILT_IN, "seconds_online", "level", "race", "class"}
    built_in |= {*job.read("saved.results_properties")[0]["names"]}
    built_in |= {f"community_{row['name']}" for row in job.read("activities.all")}
    rows = [
        (key, own)
        for key, properties in records
        if (own := {name: properties[name] for name in properties.keys() - built_in})
    ]
    for batch in batches(pd.DataFrame(rows, columns=["key", "properties"])):
        job.run("saved.save", **batch)


def read_keys(job: Job) -> pd.DataFrame:
    rows = [(node, key[1], key[3]) for node, key in job.read("saved.all")]
    return pd.DataFrame(rows, columns=["node", "player", "other"])


def restore(job: Job) -> None:
    """Give the properties back to whatever exists, but for those that it has been given since."""
    for batch in batches(read_keys(job)[["node"]]):
        job.run("saved.restore", **batch)


def delete(job: Job, keys: pd.DataFrame) -> None:
    for batch in batches(keys[["node"]]):
        job.run("saved.delete", **batch)
