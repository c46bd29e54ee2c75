"""Worlds, and their activities."""

import pandas as pd

from ..cypher import worlds as stored
from ..cypher.database import Database
from ..cypher.jobs import world_job
from ..cypher.results import read_records
from ..cypher.runs import read_runs
from ..engine.connection import connect, renew_guide
from ..engine.reading.world import World, existing_state, reading
from ..engine.staleness import communities_status
from ..model.errors import BusyError, NoDataError
from ..model.frames import TEXT
from ..model.stance import Stance, check_stance
from ..model.tables import table, with_datetimes
from ..model.time import FOREVER, UNDATED

_SHAPE = {
    "world": TEXT,
    "state": TEXT,
    "players": "Int64",
    "guilds": "Int64",
    "start": "int64",
    "end": "int64",
    "activities": TEXT,
    "detection": TEXT,
}


def worlds(*, world: str | None = None) -> pd.DataFrame:
    """Every world or this one, what it holds, and whether its jobs are finished and current."""
    database = connect()
    rows = [
        _describe(database, name, state)
        for name, state in stored.read_states(database).items()
        if world in (None, name)
    ]
    described = table(_SHAPE, {name: [row.get(name) for row in rows] for name in _SHAPE})
    return with_datetimes(described, "start", "end")


def drop_world(world: str) -> None:
    """Delete a world with all its data and results. This does not ask."""
    database = connect(writes=True)
    with world_job(database, world) as job:
        existing_state(database, world)
        stored.drop(job)
    renew_guide(database)


def activities(*, world: str = "default") -> pd.DataFrame:
    """Each activity, whether it ties friends or enemies, and the period that its data covers."""
    with reading(world) as source:
        rows = [
            (
                each.name,
                "hostile" if each.hostile else "friendly",
                *((FOREVER, FOREVER) if each.undated else (each.extent.start, each.extent.end)),
            )
            for each in (source.activities | source.combinations).values()
        ]
    table = pd.DataFrame(rows, columns=["activity", "stance", "start", "end"])
    return with_datetimes(table, "start", "end")


def set_stance(activity: str, stance: Stance, *, world: str = "default") -> None:
    """Say whether an activity is `friendly` or `hostile`. Nothing needs to be loaded again."""
    check_stance(stance)
    with world_job(connect(writes=True), world) as job:
        World(job.database, world).choose(activity)
        stored.choose_stance(job, activity, stance)


def _describe(database: Database, name: str, state: str) -> dict[str, object]:
    row: dict[str, object] = {"world": name, "start": FOREVER, "end": FOREVER}
    try:
        world = World(database, name)
    except (BusyError, NoDataError):  # also if a job has begun since the states were read
        return row | {"state": "unfinished drop" if state == "dropping" else "unfinished load"}
    records = read_records(database, name).values()
    unfinished = [f"unfinished {each.kind}" for each in records if not each.finished]
    if world.extent.start != UNDATED:
        row |= {"start": world.extent.start, "end": world.extent.end}
    return row | {
        "state": ", ".join(unfinished) or state,
        **database.read("worlds.sizes", world=name)[0].data(),
        "activities": ", ".join(world.activities),
        "detection": _detection_state(world),
    }


def _detection_state(world: World) -> str:
    if not all(run.finished for run in read_runs(world.database, world.name).values()):
        return "unfinished"
    return {"fresh": "finished", "stale": "outdated"}.get(communities_status(world).state, "none")
