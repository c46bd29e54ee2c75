"""The database, upgraded first if an earlier release wrote it."""

from ..cypher import database as stored
from ..cypher import format2, format3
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
    from ..loaders.kinds import KINDS
    from .ingest.rederiving import rederive

    of_format_1 = format2.waiting_worlds(database)
    for world in format3.waiting_worlds(database):
        with progress.task(f"Upgrading {world}"), world_job(database, world) as job:
            if world in of_format_1:
                format2.restructure(job)
            format3.widen_packs(job, {name: kind.shape for name, kind in KINDS.items()})
            format3.add_provenance(job)
            if world in of_format_1:
                rederive(job)
            format3.finish(job)
