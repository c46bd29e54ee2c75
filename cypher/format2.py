"""The migration from format 1: its kept rows become loads. Every step can be repeated."""

from dataclasses import asdict

import pandas as pd

from ..model.frames import from_arrow
from ..model.time import UNDATED, Period
from . import identity, kept, loads
from .database import Database
from .jobs import Job, step
from .kept import Pack
from .loads import Load

_BYTES_A_ROW = 20
"""Format 1 has no sizes. Few rows compress to more than this."""

_GUILD_FORECAST = (
    "fail_probability members active_members cohesion communities largest_community dependence "
    "trend reasons"
)
_RESULTS = {
    "prediction": ("player", "predicted_guild predicted_confidence"),
    "leavers": (
        "player",
        "leave_probability quit_probability forecast_guild forecast_leave_reasons "
        "forecast_quit_reasons",
    ),
    "recommend": ("player", "recommended_guilds recommended_reasons"),
    "guilds": ("guild", " ".join(f"forecast_{name}" for name in _GUILD_FORECAST.split())),
}


def waiting_worlds(database: Database) -> list[str]:
    return [record["world"] for record in database.read("format2.worlds")]


def restructure(job: Job) -> None:
    """Give the world its loads, key and records of results, and leave it ready for a build."""
    job.write(identity.creating_key())
    job.repeat("format2.number_packs", bytes_a_row=_BYTES_A_ROW)
    if not loads.read_loads(job.database, job.world):
        _split_sessions_by_activity(job)
        _create_loads(job)
    kinds = [record["kind"] for record in job.read("format2.forecasts")]
    for kind in kinds + ["prediction"] * job.read("format2.has_prediction")[0]["found"]:
        of, properties = _RESULTS[kind]
        job.run("format2.record_result", kind=kind, of=of, properties=properties.split())
    job.run("format2.begin_build")


def _split_sessions_by_activity(job: Job) -> None:
    def covers(rows: pd.DataFrame) -> Period:
        return Period(int(rows["start"].min()), int(rows["end"].max()))

    packs = kept.list_packs(job.database, job.world, kept.SESSIONS, Period())
    for pack, stored in kept.read_packs(job.database, packs):
        by_activity = [rows for _, rows in from_arrow(stored).groupby("activity")]
        if len(by_activity) > 1:
            parts = [part for rows in by_activity for part in pack.holding(rows, covers)]
            job.write(*kept.swapping(pack, parts))


def _create_loads(job: Job) -> None:
    """One for each kind and activity, in one transaction that moves no rows."""
    packs = kept.all_packs(job.database, job.world)
    logged = [pack for pack in packs if pack.stream == kept.SESSIONS]
    named = {p: rows["activity"][0].as_py() for p, rows in kept.read_packs(job.database, logged)}
    groups: dict[tuple[str, str], list[Pack]] = {}
    for pack in packs:
        activity = named.get(pack, pack.stream.activity)
        groups.setdefault((pack.stream.source, activity), []).append(pack)
    zones, steps = job.read("loads.zones")[0]["zones"], []
    for number, ((kind, activity), own) in enumerate(sorted(groups.items()), 1):
        dated = [pack.covers for pack in own if pack.day != UNDATED]
        load = Load(
            number,
            kind,
            [activity] if activity else [],
            files=[],
            rows=sum(pack.count for pack in own),
            start=min((period.start for period in dated), default=None),
            end=max((period.end for period in dated), default=None),
            loaded_at=None,
            zones=zones if kind == kept.PRESENCE.source else None,
        )
        steps.append(step("loads.commit", load=asdict(load)))
        steps.append(step("format2.give_to_load", nodes=[x.node for x in own], load=number))
    job.write(*steps)
