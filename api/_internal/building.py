"""Bringing the graph up to date with the kept rows.

Every step derives what a period should hold and writes only the difference. So the order of loads
does not matter, and a step that was cut short can simply run again.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ...cypher import kept, worlds
from ...cypher.interactions import sync_interactions
from ...cypher.jobs import Job
from ...cypher.memberships import read_memberships, sync_memberships
from ...cypher.online import sync_online
from ...cypher.players import PlayerNodes, set_properties
from ...cypher.sessions import sync_sessions
from ...loaders.kinds.sessions import combine_sessions, derive_logged
from ...loaders.memberships import MembershipReplay
from ...model import progress, tables
from ...model.time import DAY, UNDATED, Period

_CHUNK_ROWS = 600_000
_TRAITS = ["level", "race", "class"]


def build_pending(job: Job) -> None:
    _Builder(job).build()


class _Builder:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._kept = kept.KeptRows(job.database, job.world)
        self._players = PlayerNodes(job)

    def build(self) -> None:
        pending = self._kept.pending()
        if not pending:
            kept.mark_built(self._job)
            return
        if days := pending.get(kept.PRESENCE, []) + pending.get(kept.SESSIONS, []):
            self._build_sessions(days)
        for stream, days in pending.items():
            if stream.activity:
                self._build_interactions(stream, days)
        if days := pending.get(kept.PRESENCE, []) + pending.get(kept.ROSTER, []):
            self._replay(since=min(days))
        if kept.PLAYERS in pending:
            self._set(self._attributes())
        with progress.task("Writing to Neo4j"):
            worlds.settle_activities(self._job)
        kept.mark_built(self._job)

    def _build_sessions(self, days: Sequence[int]) -> None:
        # Imported here because Numba takes a while to load, and other loads need no kernel.
        from ...loaders.groups.derive import REACH, derive

        reach = REACH * DAY
        zones = self._kept.zones()
        affected = sorted({d for day in days for d in range(day - reach, day + reach + DAY, DAY)})
        with progress.task("Recovering sessions", len(affected)) as advance:
            for period in self._chunks(affected, kept.PRESENCE, kept.SESSIONS):
                context = Period(period.start - reach, period.end + reach)
                logged = self._kept.rows(kept.SESSIONS, tables.SESSION_LOG, context)
                played = derive_logged(logged)
                presence = self._kept.rows(kept.PRESENCE, tables.PRESENCE, context)
                self._players.ensure([*presence["player"].unique(), *logged["player"].unique()])
                if zones is not None and len(presence):
                    found = derive(presence, zones)
                    sync_online(
                        self._job,
                        self._players,
                        period,
                        found.online,
                        found.observed,
                        found.intervals,
                    )
                    played = combine_sessions(found.played, played)
                sync_sessions(self._job, self._players, period, played)
                advance(period.seconds // DAY)

    def _chunks(self, days: Sequence[int], *streams: kept.Stream) -> Iterator[Period]:
        """Unbroken runs of these days, each with few enough rows to hold in memory."""
        whole = Period(days[0], days[-1] + DAY)
        counts = [self._kept.counts(stream, whole) for stream in streams]
        start, rows = days[0], 0
        for day, following in zip(days, [*days[1:], None], strict=True):
            rows += sum(count.get(day, 0) for count in counts)
            if following != day + DAY or rows >= _CHUNK_ROWS:
                yield Period(start, day + DAY)
                start, rows = following or 0, 0

    def _build_interactions(self, stream: kept.Stream, days: Sequence[int]) -> None:
        with progress.task(f"Writing {stream.activity}", len(days)) as advance:
            for day in days:
                period = Period(day, day + DAY)
                rows = self._kept.rows(stream, tables.INTERACTIONS, period)
                sync_interactions(self._job, self._players, stream.activity, period, rows)
                advance(1)

    def _replay(self, since: int) -> None:
        """Follow guilds, levels, races and classes from the first changed day to the last day."""
        stored = read_memberships(self._job.database, self._job.world, since)
        replay = MembershipReplay(stored, since)
        streams = kept.PRESENCE, kept.ROSTER
        days = sorted(
            {day for stream in streams for day in self._kept.counts(stream, Period(since))}
        )
        traits = pd.DataFrame(columns=_TRAITS)
        with progress.task("Following guilds", len(days)) as advance:
            for period in self._chunks(days, *streams):
                presence = self._kept.rows(kept.PRESENCE, tables.PRESENCE, period)
                roster = self._kept.rows(kept.ROSTER, tables.ROSTER, period)
                self._players.ensure(roster["player"].unique())
                replay.add(presence, roster)
                if presence[_TRAITS].notna().any(axis=None):
                    latest = presence.groupby("player")[_TRAITS].last()
                    traits = latest.astype(object).combine_first(traits)
                advance(period.seconds // DAY)
        sync_memberships(self._job, self._players, stored, replay.intervals())
        if len(traits):
            # What `load players` says has no date, so it holds whatever presence says.
            traits.update(self._attributes())
            self._set(traits)

    def _attributes(self) -> pd.DataFrame:
        stored = self._kept.day(kept.PLAYERS, UNDATED)
        return pd.DataFrame() if stored is None else stored.set_index("player").astype(object)

    def _set(self, values: pd.DataFrame) -> None:
        self._players.ensure(values.index)
        rows: dict[Any, dict[Any, Any]] = values.to_dict("index")
        known = {p: {k: v for k, v in row.items() if not pd.isna(v)} for p, row in rows.items()}
        set_properties(self._job, known)
