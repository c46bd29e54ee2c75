"""A world's secret key, and its list of forgotten players."""

import secrets
from collections.abc import Iterable

import pandas as pd

from ..model.errors import NoDataError
from ..model.identity import Forgotten, WorldKey
from .columns import BATCH, batches
from .database import Database
from .jobs import Job, Step, step


def creating_key() -> Step:
    """Unless the world has one."""
    return step("identity.create_key", secret=secrets.token_bytes(32))


def read_key(database: Database, world: str) -> WorldKey:
    for (secret,) in database.read("identity.key", world=world):
        return WorldKey(secret)
    raise NoDataError(f"World {world!r} has no players. Run `guildgraph load` first.")


def read_keys_of(database: Database, ids: Iterable[str]) -> dict[str, WorldKey]:
    """For each id that is a player's, the key of the first world that has them."""
    found = (database.read("identity.keys_of", **x) for x in batches(pd.DataFrame({"id": [*ids]})))
    return {player: WorldKey(secret) for records in found for player, secret in records}


def read_forgotten(database: Database, world: str) -> Forgotten | None:
    lists = database.read("identity.forgotten", world=world)
    digests = [digest for (some,) in lists for digest in some]
    return Forgotten(read_key(database, world), digests) if digests else None


def add_forgotten(job: Job, players: Iterable[str]) -> None:
    """List these players. The next build erases them."""
    job.write(creating_key())
    digests = sorted(map(read_key(job.database, job.world).digest, players))
    for first in range(0, len(digests), BATCH):
        job.run("identity.forget", digests=digests[first : first + BATCH])


def delete_outdated_checkpoints(job: Job) -> None:
    job.repeat("identity.delete_checkpoints")
