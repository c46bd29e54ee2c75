"""The database, upgraded first if an earlier release wrote it."""

import logging
import time

from ..cypher import database as stored
from ..cypher import format2, format3
from ..cypher.database import Database
from ..cypher.jobs import world_job
from ..cypher.local.disk import exclusive
from ..cypher.local.server import LocalServer
from ..cypher.settings import Settings, from_environment
from ..cypher.time_zone import convert_to_utc
from ..cypher.worlds import read_states
from ..model import progress
from ..model.errors import DatabaseError

log = logging.getLogger("guildgraph")


def connect(settings: Settings | None = None, *, writes: bool = False) -> Database:
    """An earlier release cannot open an upgraded store. So the local one is backed up first, and
    the user's own is upgraded only for a command that `writes`."""
    database = stored.connect(settings, writes=writes)
    version, upgrading = stored.read_format(database)
    if version == stored.FORMAT and not upgrading:
        return database
    if home := database.settings.home:
        return _back_up_and_upgrade(LocalServer(home))
    if not (writes or upgrading):
        raise DatabaseError(
            f"This database has format version {version}, and reading needs {stored.FORMAT}. "
            "Nothing was changed. Back it up, since the earlier release cannot open it afterwards. "
            "Any command that writes then upgrades it, as does `guildgraph db start`."
        )
    stored.upgrade_store(database, _upgrade)
    return database


def _back_up_and_upgrade(server: LocalServer) -> Database:
    from ..cypher.local.backup import back_up

    with exclusive(folder := server.home.root / "backup" / "upgrades"):
        version, upgrading = stored.read_format(stored.connect(server.start()))
        if version != stored.FORMAT and not upgrading:
            back_up(
                server, file := folder / f"format-{version}-{time.strftime('%Y%m%d-%H%M')}.dump"
            )
            log.warning("Upgrading the store. To go back to the earlier release, restore %s", file)
        stored.upgrade_store(database := stored.connect(server.start()), _upgrade)
    return database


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
            convert_to_utc(job)
            if world in of_format_1:
                format2.restructure(job)
            format3.widen_packs(job, {name: kind.shape for name, kind in KINDS.items()})
            format3.add_provenance(job)
            if world in of_format_1:
                rederive(job)
            format3.finish(job)
