"""The database, upgraded first if an earlier release wrote it."""

from ...cypher import database as stored
from ...cypher import format2
from ...cypher.database import Database
from ...cypher.jobs import world_job
from ...cypher.settings import Settings
from ...model import progress


def connect(settings: Settings | None = None) -> Database:
    return stored.connect(settings, upgrade=_upgrade)


def _upgrade(database: Database) -> None:
    """Migrate each world. After a kill, the next use goes on with those that are left."""
    # Imported here because most commands never load the readers.
    from .mending import mend

    for world in format2.waiting_worlds(database):
        with progress.task(f"Upgrading {world}"), world_job(database, world) as job:
            format2.restructure(job)
            mend(job)
            format2.finish(job)
