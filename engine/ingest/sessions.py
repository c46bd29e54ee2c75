"""Deriving sessions and time online from the kept rows of changed days."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby

import pandas as pd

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
    from ...loaders.groups.derive import LOOK_BACK, REACH, derive

    reach = (REACH + EVENT_REACH) * DAY
    near = Period(days[0] - 2 * reach, days[-1] + 2 * reach + DAY)
    if not job.read("kept.any_events", start=near.start, end=near.end):
        reach = REACH * DAY
    rows = KeptRows(job.database, job.world)
    zones = rows.zones()
    # Groups draw on the weeks before, so a change to presence reaches that much further forward.
    back = 0 if zones is None else LOOK_BACK * DAY
    last = max(rows.counts(kept.PRESENCE, Period(days[-1])), default=days[-1])
    reached = (range(day - reach, min(day + back, last) + reach + DAY, DAY) for day in days)
    affected = set(chain.from_iterable(reached))
    needed = sorted({d for day in affected for d in range(day - back, day + DAY, DAY)})
    chunks = [
        (period, changed)
        for changed, run in groupby(needed, affected.__contains__)
        for period in rows.chunks(list(run), kept.PRESENCE, kept.SESSIONS)
    ]
    earlier: list[pd.DataFrame] = []
    with (
        progress.task("Recovering sessions", len(needed)) as advance,
        ThreadPoolExecutor(1) as reader,
    ):
        for period, changed in chunks:
            stored = reader.submit(read_stored, job, period) if changed else None
            context = Period(period.start - reach, period.end + reach)
            presence = rows.rows(kept.PRESENCE, context)
            found = None if zones is None else derive(presence, zones, earlier, period.start)
            if found:
                earlier = [x for x in earlier if x["end"].max() > period.end - back]
                earlier.append(tables.ending_in(found.by_times, period))
            if stored:
                logged = rows.rows(kept.SESSIONS, context)
                played = derive_logged(logged)
                players.ensure([*presence["player"].unique(), *logged["player"].unique()])
                if found:
                    sync_online(job, players, period, found.online, found.observed, found.intervals)
                    played = combine_sessions(found.played, played)
                sync_sessions(job, players, period, stored.result(), played)
            advance(period.seconds // DAY)
