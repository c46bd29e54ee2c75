"""The database, upgraded first if an earlier release wrote it."""

from ..cypher import database as stored
from ..cypher import format2
from ..cypher.database import Database
from ..cypher.jobs import world_job
from ..cypher.local.disk import exclusive
from ..cypher.local.server import LocalServer
from ..cypher.settings import Settings, from_environment
from ..cypher.worlds import read_states
from ..model import progress


def connect(settings: Settings | None = None) -> Database:
    return stored.connect(settings, upgrade=_upgrade)


def renew_guide(database: Database) -> None:
    """Have the local Browser's guide offer the worlds that there are now."""
    if not from_environment():
        from ..cypher.local import browser

        with exclusive((home := LocalServer.default().home).root):
            browser.write_guide(home, read_states(database))


def _upgrade(database: Database) -> None:
    """Migrate each world. After a kill, the next use goes on with those that are left."""
    # Imported here because most commands never load the readers.
    from .ingest.rederiving import rederive

    for world in format2.waiting_worlds(database):
        with progress.task(f"Upgrading {world}"), world_job(database, world) as job:
            format2.restructure(job)
            rederive(job)
            format2.finish(job)
