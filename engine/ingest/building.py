"""Bringing the graph up to date with the kept rows.

Every step derives what a period should hold and writes only the difference. So the order of loads
does not matter, rows can be taken away, and a step that was cut short can simply run again.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from ...cypher import identity, kept, loads, results, saved, worlds
from ...cypher.database import Database
from ...cypher.interactions import sync_interactions
from ...cypher.jobs import Job, world_job
from ...cypher.links import sync_links
from ...cypher.memberships import read_memberships, sync_memberships
from ...cypher.players import PlayerNodes
from ...cypher.properties import Changes
from ...loaders.memberships import FLICKER_REACH, MembershipReplay
from ...loaders.spells import derive_links
from ...model import progress
from ...model.errors import BusyError
from ...model.time import DAY, UNDATED, Period
from ..reading.kept_rows import KeptRows
from . import erasing
from .sessions import build_sessions

log = logging.getLogger("guildgraph")

_TRAITS = ["level", "race", "class"]
_CHUNK_ROWS = 200_000
"""Interactions that are written together, so that a transaction holds many of few players."""


@contextmanager
def ingest_job(database: Database, world: str, own_import: str | None = None) -> Iterator[Job]:
    """A job that may change a world's kept rows, once any that was cut short is made good."""
    with world_job(database, world) as job:
        state = worlds.read_state(database, world)
        if state and state.imported and (state.imported, state.state) != (own_import, "loading"):
            worlds.drop(job)  # It holds only what an import wrote for a load that never counted.
            state = None
        if state and state.state == "dropping":
            raise BusyError(f"World {world!r} is half dropped. Run `guildgraph worlds drop` again.")
        if state and (state.undoing or state.forgetting):
            build_pending(job)
        yield job


def build_pending(job: Job) -> None:
    """Finish every load, drop and erasure that has been decided."""
    state = worlds.read_state(job.database, job.world)
    if state is None or state.state == "ready":
        return
    if state.undoing:
        loads.undo_unfinished(job)
    forgotten = identity.read_forgotten(job.database, job.world) if state.forgetting else None
    if forgotten:
        erasing.erase_from_packs(job, forgotten)

    pending = kept.pending_packs(job.database, job.world)
    removed = [pack for pack in pending if pack.hidden_by]
    _save_users_properties(job, [pack for pack in removed if pack.load not in pack.hidden_by])
    _Builder(job, pending).build()
    with progress.task("Writing to Neo4j"):
        worlds.settle_activities(job)
    if forgotten:
        erasing.delete_forgotten(job, forgotten)
    if removed or forgotten:
        erasing.delete_unnamed(job, removed, everyone=forgotten is not None)
        saved.restore(job)
        erasing.delete_saved(job, forgotten)
    if kinds := results.erase_unfinished_results(job):
        log.warning("Erased stored results that no longer hold: %s.", ", ".join(kinds))
    loads.finish(job, pending)


def _save_users_properties(job: Job, replaced: Sequence[kept.Pack]) -> None:
    for stream in {pack.stream for pack in replaced}:
        days = [pack.day for pack in replaced if pack.stream == stream]
        reach = 0 if stream.activity else FLICKER_REACH
        saved.save_period(job, Period(min(days) - reach, max(days) + DAY + reach), stream.activity)


class _Builder:
    def __init__(self, job: Job, pending: Sequence[kept.Pack]) -> None:
        self._job = job
        self._pending = pending
        self._kept = KeptRows(job.database, job.world)
        self._players = PlayerNodes(job)

    def build(self) -> None:
        if days := self._days(kept.PRESENCE, kept.SESSIONS):
            build_sessions(self._job, self._players, days)
        for stream in sorted({pack.stream for pack in self._pending if pack.stream.activity}):
            self._build_interactions(stream, self._days(stream))

        properties = self._restated_properties()
        days = self._days(kept.PRESENCE, kept.ROSTER)
        if any(trait in values for values in properties.values() for trait in _TRAITS):
            days = [UNDATED]  # a trait that is taken away uncovers one that may be of any age
        traits = self._replay(max(days[0] - FLICKER_REACH, UNDATED)) if days else pd.DataFrame()
        if properties or len(traits):
            self._set_properties(properties, traits)

    def _days(self, *streams: kept.Stream) -> list[int]:
        return sorted({pack.day for pack in self._pending if pack.stream in streams})

    def _build_interactions(self, stream: kept.Stream, days: Sequence[int]) -> None:
        with progress.task(f"Writing {stream.activity}", len(days)) as advance:
            for period in self._kept.chunks(days, stream, most=_CHUNK_ROWS):
                rows = self._kept.rows(stream, period)
                rows = rows[rows["event"].isna()]
                sync_interactions(self._job, self._players, stream.activity, period, rows)
                advance(period.seconds // DAY)
        if any(pack.has_events for pack in self._pending if pack.stream == stream):
            events = self._kept.events(stream, Period())
            self._players.ensure([*events["source"].unique(), *events["target"].unique()])
            self._job.run_later("interactions.ensure_activity", activity=stream.activity)
            sync_links(self._job, self._players, stream.activity, derive_links(events))

    def _replay(self, since: int) -> pd.DataFrame:
        """Follow guilds from this day to the last. Returns the latest traits seen on the way."""
        stored = read_memberships(self._job.database, self._job.world, since)
        replay = MembershipReplay(stored, since)
        traits = pd.DataFrame(columns=_TRAITS)
        counts = (self._kept.counts(each, Period(since)) for each in (kept.PRESENCE, kept.ROSTER))
        with progress.task("Following guilds", sum(sum(x.values()) for x in counts)) as advance:
            for presence, roster in self._kept.guild_evidence(Period(since)):
                self._players.ensure(roster["player"].unique())
                replay.add(presence, roster)
                if presence[_TRAITS].notna().any(axis=None):
                    latest = presence.groupby("player")[_TRAITS].last()
                    traits = latest.astype(object).combine_first(traits)
                advance(len(presence) + len(roster))
        sync_memberships(self._job, self._players, stored, replay.intervals())
        return traits

    def _restated_properties(self) -> dict[str, dict[str, object]]:
        """None for each property that changed rows spoke of: it goes unless other rows give it."""
        packs = [
            pack
            for pack in self._pending
            if pack.stream == kept.PLAYERS or (pack.stream == kept.PRESENCE and pack.hidden_by)
        ]
        properties: dict[str, dict[str, object]] = {}
        for pack, rows in self._kept.each(packs):
            names = [name for name in rows.columns if name != "player"]
            if pack.stream == kept.PRESENCE:
                names = [name for name in _TRAITS if rows[name].notna().any()]
            for player in rows["player"].unique().tolist() if names else ():
                properties.setdefault(player, {}).update(dict.fromkeys(names))
        return properties

    def _set_properties(self, values: dict[str, dict[str, object]], traits: pd.DataFrame) -> None:
        attributes = self._kept.attributes()
        if self._days(kept.PLAYERS):
            self._players.ensure(attributes.index)
        else:
            attributes = attributes[attributes.index.isin([*values, *traits.index])]
        # What `load players` says has no date, so it holds whatever presence says.
        for frame in (traits, attributes.astype(object)):
            for player, row in frame.to_dict("index").items():
                known = {str(name): value for name, value in row.items() if not pd.isna(value)}
                values.setdefault(str(player), {}).update(known)
        Changes("player", list(values.items())).write(self._job)
