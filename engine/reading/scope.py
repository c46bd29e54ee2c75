"""Reading a period of a world as a network, and narrowing it to its core players."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypedDict

import numpy as np
import pandas as pd

from ...analytics.communities.options import DetectionOptions
from ...analytics.compiled import Flags, Floats
from ...analytics.measures.engagement import time_by_activities
from ...analytics.network.network import Layer, Network
from ...cypher import kept
from ...model import progress
from ...model.errors import NoDataError, UsageError
from ...model.time import DAY, MINUTE, WEEK, Moment, Period
from ..pseudonyms import RealIds
from .active import read_active_days
from .world import Names, World, reading

log = logging.getLogger("guildgraph")


class Scope(TypedDict, total=False):
    """What to analyse. Each key is described in docs/analysis.md under the flag of its name."""

    world: str
    activities: Names
    start: Moment | None
    end: Moment | None
    min_level: int | None
    min_minutes: float | None
    top_guilds: int | None
    method: str
    seed: int
    resolution: float | None
    max_size: int | None
    pseudonyms: bool


def at_least(least: int, value: float | None, flag: str) -> None:
    if value is not None and not value >= least:
        raise UsageError(f"{flag} must be {least} or more, not {value}.")


def read_network(
    world: World,
    period: Period,
    names: Names,
    detection: DetectionOptions,
    *,
    with_hostile: bool = True,
) -> Network:
    """The named activities or else all, with the guilds at the period's end."""
    activities = world.choose(names)
    friendly = [x for x in activities if names or not x.hostile]
    if 0 < len(friendly) < len(activities):
        hostile = ", ".join(x.name for x in activities if x.hostile)
        log.info(
            "Hostile, so not counted as playing together unless named: %s.",
            hostile,
        )
        activities = activities if with_hostile else friendly
    seconds = sum(period.clip(each.extent).seconds for x in activities for each in x.sources)
    with progress.task("Reading the ties", seconds) as advance:
        layers = [
            Layer(
                x.name,
                world.players,
                world.encounters(x, period, advance),
                x.unit,
                x.hostile,
                detection,
            )
            for x in activities
        ]
    guilds = world.guilds_before(period.end).reindex(world.players)
    network = Network(guilds, [], count_hostile=bool(names)).with_layers(layers)
    if not network.layers:
        raise NoDataError(
            f"Nobody played together in {', '.join(x.name for x in activities)} from {period}. "
            f"Change --from and --to: the data of world {world.name!r} runs from {world.extent}."
        )
    return network


@dataclass(frozen=True)
class Selection:
    """A period's network, and which of its players pass the core filter."""

    world: World
    period: Period
    """The part that the data covers."""
    everyone: Network
    core: Flags
    shown: RealIds

    @cached_property
    def network(self) -> Network:
        """The ties among the core."""
        network = self.everyone.among(self.core)
        if not network.layers:
            raise NoDataError(
                f"The core has {self.core.sum():,} player(s) and no tie among them. "
                "Relax --min-level, --min-minutes or --top-guilds."
            )
        return network

    @cached_property
    def minutes(self) -> Floats:
        """Each player's time online, over the whole UTC days that the period touches."""
        online = self.world.online(self.period)
        players = self.world.numbers(online["player"])
        return np.bincount(players, online["seconds"], len(self.core)) / MINUTE

    def engagement(self) -> pd.DataFrame:
        self.need_time_online("Engagement")
        return time_by_activities(self.everyone.activity_counts[self.core], self.minutes[self.core])

    def need_time_online(self, what: str) -> None:
        if not self.minutes.any():
            raise NoDataError(
                f"{what} needs time online, and this period has none. "
                "Run `guildgraph load presence` first."
            )

    def need_guilds(self, what: str) -> None:
        if self.everyone.guild_ids.empty:
            raise NoDataError(
                f"{what} needs guilds, and nobody has one at the end of this period. "
                "Run `guildgraph load roster` first."
            )


@contextmanager
def selecting(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    min_level: int | None = None,
    min_minutes: float | None = None,
    top_guilds: int | None = None,
    method: str = "propagation",
    seed: int = 0,
    resolution: float | None = None,
    max_size: int | None = None,
    pseudonyms: bool = False,
) -> Iterator[Selection]:
    """Read a `Scope`. Its filters are those of Pang and Chen's section 5."""
    period = Period.parse(start, end)
    at_least(0, min_minutes, "--min-minutes")
    at_least(1, top_guilds, "--top-guilds")
    detection = DetectionOptions(method, seed, resolution, max_size)
    with reading(world) as source:
        everyone = read_network(source, period, activities, detection)
        # Undated ties are in every period, even one that lies outside the dated data.
        period = covered if (covered := period.clip(source.extent)).seconds else source.extent
        core = np.ones(len(source.players), np.bool_)
        shown = source.shown(pseudonyms)
        everyone = replace(everyone, shown_ids=shown.players(source.players))
        selection = Selection(source, period, everyone, core, shown)
        if min_level is not None:
            core &= _levels(source, period) >= min_level
        if min_minutes is not None:
            selection.need_time_online("--min-minutes")
            core &= selection.minutes >= min_minutes * _weeks_observed(source, period)
        if top_guilds is not None:
            selection.need_guilds("--top-guilds")
            active = read_active_days(source, period).during(period)
            if not active.any():  # Undated ties make nobody active at any one time.
                active = everyone.activity_counts > 0
            sizes = everyone.guilds[core & active].value_counts().sort_index()
            core &= everyone.guilds.isin(sizes.nlargest(top_guilds).index).to_numpy()
        yield selection


def _levels(world: World, period: Period) -> Floats:
    """The last level seen in the period, or else the one from `load players`."""
    loaded = world.attributes().reindex(index=world.players, columns=["level"])
    levels = pd.to_numeric(loaded["level"], errors="coerce").astype(float)
    for _, rows in world.kept.days(kept.PRESENCE, period):
        rows = rows[rows["time"] < period.end].dropna(subset="level")
        levels.update(rows.sort_values("time").groupby("player")["level"].last().astype(float))
    if levels.isna().all():
        raise NoDataError(
            "--min-level needs levels, and this period has none. Run `guildgraph load "
            "presence` or `load players` on a file with a level column first."
        )
    return np.asarray(levels, np.float64)


def _weeks_observed(world: World, period: Period) -> float:
    days = Period(period.start // DAY * DAY, -(-period.end // DAY) * DAY)
    observed = world.coverage(days).observed
    return float((observed["end"] - observed["start"]).sum() / WEEK)
