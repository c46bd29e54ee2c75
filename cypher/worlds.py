"""What worlds exist, what each covers, and dropping one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ..model import progress
from ..model.stance import Stance, suggest_stance
from ..model.ties import Unit, common_unit
from ..model.time import UNDATED, Period
from . import kept
from .combinations import read_parts, set_parts
from .database import Database
from .jobs import Job
from .runs import RunWriter
from .statements import statements


@dataclass(frozen=True)
class State:
    state: str
    """`ready`, or else `loading` or `dropping` until that job has been run to its end."""
    revision: int
    last_load: int
    undoing: bool
    """Whether the packs of a load that was dropped or cut short are still in force."""
    forgetting: bool
    """Whether forgotten players are still to be erased."""
    imported: str | None
    """The mark of an offline import whose rows are in the graph, but not yet kept."""
    loaded_at: int | None
    """Of the last load. It tells a world from a dropped one of the same name."""


@dataclass(frozen=True)
class Activity:
    name: str
    has_sessions: bool
    """Whether ties come from time spent together."""
    has_interactions: bool
    extent: Period
    """What its sources cover, whether or not anyone took part at the edges."""
    hostile: bool
    has_links: bool = False
    """Whether it has ties that hold until they are removed."""
    parts: tuple["Activity", ...] = ()
    """The activities that `detect --together` combined into this one."""

    @property
    def unit(self) -> Unit:
        if self.parts:
            return common_unit(part.unit for part in self.parts)
        return "minutes" if self.has_sessions else "interactions"

    @property
    def sources(self) -> tuple["Activity", ...]:
        """The loaded activities that its ties come from."""
        return self.parts or (self,)

    @property
    def undated(self) -> bool:
        return self.extent.end == UNDATED + 1


def read_state(database: Database, world: str) -> State | None:
    records = database.read("worlds.state", world=world)
    return State(*records[0]) if records else None


def read_states(database: Database) -> dict[str, str]:
    return {record["world"]: record["state"] for record in database.read("worlds.names")}


def read_extent(database: Database, world: str, stream: kept.Stream) -> Period | None:
    name = "worlds.observed_extent" if stream == kept.PRESENCE else "worlds.kept_extent"
    records = database.read(name, world=world, **vars(stream))
    return Period(*records[0]) if records else None


def read_activities(database: Database, world: str) -> dict[str, Activity]:
    of_sessions = [read_extent(database, world, s) for s in (kept.PRESENCE, kept.SESSIONS)]
    activities = {}
    for name, has_sessions, stance in database.read("activities.all", world=world):
        own = read_extent(database, world, kept.interactions(name))
        if extent := span([own, *of_sessions] if has_sessions else [own]):
            hostile = stance == "hostile"
            linked = bool(own and database.read("links.any", world=world, activity=name))
            activities[name] = Activity(name, has_sessions, bool(own), extent, hostile, linked)
    # Links hold after their own last change, for as long as the world has data.
    extents = [*filter(None, of_sessions), *(each.extent for each in activities.values())]
    end = max((extent.end for extent in extents), default=UNDATED)
    return {
        name: replace(each, extent=Period(each.extent.start, end)) if each.has_links else each
        for name, each in activities.items()
    }


def read_combinations(
    database: Database, world: str, loaded: Mapping[str, Activity]
) -> dict[str, Activity]:
    combinations = {}
    for name, names in read_parts(database, world).items():
        parts = tuple(loaded[part] for part in names if part in loaded)
        if len(parts) == len(names) and (extent := span(part.extent for part in parts)):
            sessions = any(part.has_sessions for part in parts)
            interactions = any(part.has_interactions for part in parts)
            combinations[name] = Activity(name, sessions, interactions, extent, False, parts=parts)
    return combinations


def span(periods: Iterable[Period | None]) -> Period | None:
    """The shortest period that covers all of these."""
    known = [period for period in periods if period]
    return Period(min(p.start for p in known), max(p.end for p in known)) if known else None


def settle_activities(job: Job) -> None:
    """Give new activities a stance, and delete those that have no ties left, with their results.

    A combination ends when one of its parts does, or when a load takes its name.
    """
    job.wait()
    combined = read_parts(job.database, job.world)
    loaded = read_activities(job.database, job.world) if combined else {}
    for name, parts in list(combined.items()):
        if name in loaded or not loaded.keys() >= set(parts):
            set_parts(job, name, None)
            del combined[name]
    for name, has_sessions, stance in job.read("activities.all"):
        if name in combined:
            continue
        if not has_sessions and not read_extent(job.database, job.world, kept.interactions(name)):
            RunWriter(job, name).erase()
            job.run("activities.delete", activity=name)
        elif stance is None:
            job.run("activities.settle_stance", activity=name, suggested=suggest_stance(name))


def choose_stance(job: Job, activity: str, stance: Stance) -> None:
    job.run("activities.choose_stance", activity=activity, stance=stance)


def drop(job: Job) -> None:
    job.run("worlds.begin_drop")
    with progress.task(f"Dropping {job.world}") as advance:
        kept.delete_packs(job, kept.all_packs(job.database, job.world))
        for step in statements("drop"):
            advance(job.repeat(f"drop.{step}"))
    job.run("worlds.end_drop")


def claim_for_simulation(job: Job, recipe: str) -> bool:
    """Whether the world is new or holds this very simulation, so that nothing gets mixed in."""
    return bool(job.run("worlds.claim_for_simulation", recipe=recipe)[0]["ours"])


def is_simulated(database: Database, world: str) -> bool:
    return bool(database.read("worlds.simulated", world=world)[0]["simulated"])
