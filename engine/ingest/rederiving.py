"""Deriving again what format 1 derived by other rules. Players deleted by hand stay deleted."""

from ...cypher import kept, worlds
from ...cypher.jobs import Job
from ...cypher.memberships import read_memberships, sync_memberships
from ...cypher.online import sync_online
from ...cypher.players import PlayerNodes, read_nodes
from ...loaders.groups.derive import REACH, derive
from ...loaders.memberships import MembershipReplay
from ...model.time import DAY, UNDATED, Period
from ..reading.kept_rows import KeptRows
from .building import build_pending


def rederive(job: Job) -> None:
    state = worlds.read_state(job.database, job.world)
    if state is None or state.state == "dropping":
        return
    rows, players = KeptRows(job.database, job.world), PlayerNodes(job)
    existing = read_nodes(job.database, job.world).index

    stored = read_memberships(job.database, job.world, UNDATED)
    replay = MembershipReplay(stored, UNDATED)
    for presence, roster in rows.guild_evidence(Period()):
        replay.add(presence, roster)
    wanted = replay.intervals()
    sync_memberships(job, players, stored, wanted[wanted["player"].isin(existing)])

    # A sweep that reached across midnight made a player active on both days.
    days, zones = rows.counts(kept.PRESENCE, Period()), rows.zones()
    near = sorted({day + step for day in days for step in (-DAY, 0, DAY)})
    for period in rows.chunks(near, kept.PRESENCE):
        if zones is None:
            break
        context = Period(period.start - REACH * DAY, period.end + REACH * DAY)
        found = derive(rows.rows(kept.PRESENCE, context), zones)
        sync_online(job, players, period, found.online, found.observed, found.intervals, existing)
    job.wait()
    build_pending(job)
