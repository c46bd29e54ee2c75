"""Loads: who brought which kept rows, and adding or dropping one so that a kill loses nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields

import pandas as pd

from ..model.frames import from_arrow
from ..model.stance import Stance
from . import kept
from .database import Database
from .identity import creating_key
from .jobs import Job, Step, step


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


def add(job: Job, load: Load, writes: Sequence[list[Step]], zones: pd.DataFrame | None) -> None:
    """The `writes` of packs count only once all are done. `zones` is a table to put in force."""
    first, *others = writes or [[]]
    transactions = [[step("loads.begin", load=load.id), *first], *others]
    transactions[-1] = [
        *transactions[-1],
        *[creating_key()] * (load.id == 1),
        step("loads.commit", load=asdict(load)),
        *_settling(load, None if zones is None else kept.to_parquet(zones)),
    ]
    for steps in transactions:
        job.write(*steps)


def drop(job: Job, load: Load, usual_zones: pd.DataFrame) -> None:
    """Decide the drop in one transaction. The next build carries it out."""
    others = [each for each in read_loads(job.database, job.world) if each.id != load.id]
    tables = [kept.to_parquet(usual_zones), *(each.zones for each in others if each.zones)]
    dropping = step("loads.begin", load=load.id), step("loads.drop", load=load.id)
    job.write(*dropping, *_settling(load, load.zones and tables[-1]))


def undo_unfinished(job: Job) -> None:
    """Hide the packs of a load that was dropped or cut short, and show those that it replaced."""
    job.run("loads.undo")


def finish(job: Job, pending: Iterable[kept.Pack]) -> None:
    """Record that the graph shows all kept rows, and delete those of dropped loads."""
    job.wait()
    kept.delete_packs(job, [pack for pack in pending if pack.load in pack.hidden_by])
    job.run("loads.finish")


def _settling(load: Load, zones: bytes | None) -> Iterator[Step]:
    """What a load changes of the whole world, by coming or by going."""
    if zones:
        yield step("loads.set_zones", zones=zones)
    if load.stance:
        yield step("activities.reset_stances", activities=load.activities)
