"""Deriving sessions and time online from the kept rows of changed days."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from ...cypher import kept
from ...cypher.jobs import Job
from ...cypher.online import sync_online
from ...cypher.players import PlayerNodes
from ...cypher.sessions import read_stored, sync_sessions
from ...loaders.session_log import combine_sessions, derive_logged
from ...loaders.spells import EVENT_REACH
from ...model import progress, tables
from ...model.time import DAY, Period
from ..reading.kept_rows import KeptRows


def build_sessions(job: Job, players: PlayerNodes, days: Sequence[int]) -> None:
    # Imported here because Numba takes a while to load, and other loads need no kernel.
    from ...loaders.groups.derive import REACH, derive

    reach = (REACH + EVENT_REACH) * DAY
    near = Period(days[0] - 2 * reach, days[-1] + 2 * reach + DAY)
    if not job.read("kept.any_events", start=near.start, end=near.end):
        reach = REACH * DAY
    rows = KeptRows(job.database, job.world)
    zones = rows.zones()
    affected = sorted({d for day in days for d in range(day - reach, day + reach + DAY, DAY)})
    with (
        progress.task("Recovering sessions", len(affected)) as advance,
        ThreadPoolExecutor(1) as reader,
    ):
        for period in rows.chunks(affected, kept.PRESENCE, kept.SESSIONS):
            stored = reader.submit(read_stored, job, period)
            context = Period(period.start - reach, period.end + reach)
            logged = rows.rows(kept.SESSIONS, tables.SESSION_LOG, context)
            played = derive_logged(logged)
            presence = rows.rows(kept.PRESENCE, tables.PRESENCE, context)
            players.ensure([*presence["player"].unique(), *logged["player"].unique()])
            if zones is not None:
                found = derive(presence, zones)
                sync_online(
                    job,
                    players,
                    period,
                    found.online,
                    found.observed,
                    found.intervals,
                )
                played = combine_sessions(found.played, played)
            sync_sessions(job, players, period, stored.result(), played)
            advance(period.seconds // DAY)
