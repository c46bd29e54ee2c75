"""Loads: who brought which kept rows, and adding or dropping one so that a kill loses nothing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields

import pandas as pd

from ..model.frames import from_arrow
from ..model.stance import Stance
from . import kept
from .database import Database, Transaction
from .jobs import Job


@dataclass(frozen=True)
class Load:
    id: int
    kind: str
    activities: list[str]
    files: list[str]
    rows: int
    start: int | None
    end: int | None
    loaded_at: int | None
    timezone: str | None = None
    zones: bytes | None = None
    """The zone table that it brought, as Parquet. The latest holds for the whole world."""
    stance: Stance | None = None


def read_loads(database: Database, world: str, ids: Iterable[int] | None = None) -> list[Load]:
    """These loads, or all, from the earliest."""
    wanted = database.read("loads.ids", world=world)[0]["ids"] if ids is None else list(ids)
    return [
        Load(*(load.get(field.name) for field in fields(Load)))
        for (load,) in database.read("loads.get", world=world, ids=wanted)
    ]


def read_file_versions(database: Database, world: str) -> dict[str, tuple[str, str]]:
    """For each file or export that `update` has loaded: as what, and in which version."""
    records = database.read("loads.file_versions", world=world)
    return {source: (stream, version) for source, stream, version in records}


def read_zones(database: Database, world: str) -> pd.DataFrame | None:
    """The zone table in force."""
    parquet = database.read("loads.zones", world=world)[0]["zones"]
    return None if parquet is None else from_arrow(kept.from_parquet(parquet))


@contextmanager
def adding(job: Job, load: Load, zones: pd.DataFrame | None) -> Iterator[None]:
    """Packs written inside count only if the block ends. `zones` is a new table to put in force."""

    def commit(transaction: Transaction) -> None:
        transaction.run("loads.commit", world=job.world, load=asdict(load))
        if zones is not None:
            transaction.run("loads.set_zones", world=job.world, zones=kept.to_parquet(zones))
        _reset_stances(transaction, job.world, load)

    job.run("loads.begin", load=load.id)
    yield
    job.write(commit)


def drop(job: Job, load: Load, usual_zones: pd.DataFrame) -> None:
    """Decide the drop in one transaction. The next build carries it out."""
    others = [each for each in read_loads(job.database, job.world) if each.id != load.id]
    tables = [kept.to_parquet(usual_zones), *(each.zones for each in others if each.zones)]

    def work(transaction: Transaction) -> None:
        transaction.run("loads.begin", world=job.world, load=load.id)
        transaction.run("loads.drop", world=job.world, load=load.id)
        if load.zones:
            transaction.run("loads.set_zones", world=job.world, zones=tables[-1])
        _reset_stances(transaction, job.world, load)

    job.write(work)


def undo_unfinished(job: Job) -> None:
    """Hide the packs of a load that was dropped or cut short, and show those that it replaced."""
    job.run("loads.undo")


def finish(job: Job, pending: Iterable[kept.Pack]) -> None:
    """Record that the graph shows all kept rows, and delete those of dropped loads."""
    job.wait()
    kept.delete_packs(job, [pack for pack in pending if pack.load in pack.hidden_by])
    job.run("loads.finish")


def _reset_stances(transaction: Transaction, world: str, load: Load) -> None:
    if load.stance:
        transaction.run("activities.reset_stances", world=world, activities=load.activities)
