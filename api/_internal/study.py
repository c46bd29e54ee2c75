"""What every analysis starts from: one period of a world, narrowed to its core players."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...analytics.game.layers import is_hostile
from ...analytics.measures.crews import cross_guild_crews
from ...analytics.measures.engagement import time_by_activities
from ...analytics.measures.network import Layer, Network
from ...analytics.measures.structure import adjacency
from ...cypher import kept
from ...model.errors import NoDataError, UsageError
from ...model.ties import Ties
from ...model.time import DAY, MINUTE, WEEK, Moment, Period
from .world import Times, World, reading


class Scope(TypedDict, total=False):
    """What to analyse. Each key is described in docs/analysis.md under the flag of its name."""

    world: str
    activities: str | Sequence[str] | None
    start: Moment | None
    end: Moment | None
    min_level: int | None
    min_minutes: float | None
    top_guilds: int | None
    method: str
    seed: int


@dataclass(frozen=True)
class _Options:
    world: str = "default"
    activities: str | Sequence[str] | None = None
    start: Moment | None = None
    end: Moment | None = None
    min_level: int | None = None
    min_minutes: float | None = None
    top_guilds: int | None = None
    method: str = "propagation"
    seed: int = 0


def at_least(least: int, value: float | None, flag: str) -> None:
    if value is not None and not value >= least:
        raise UsageError(f"{flag} must be {least} or more, not {value}.")


class Study:
    """Reads each thing once, when it is first needed. It writes nothing."""

    def __init__(self, world: World, period: Period, options: _Options) -> None:
        self.world = world
        self._options = options
        activities = world.choose(options.activities)
        dated = {x.name: world.dated_ties(x, period) for x in activities}
        self.dated_ties: dict[str, tuple[Times, Ties]] = {
            name: (times, ties)
            for name, (times, ties) in dated.items()
            if (ties.source != ties.target).any()
        }
        """Of each activity that has any, among all players."""

        if not self.dated_ties:
            raise NoDataError(
                f"Nobody played together in {', '.join(dated)} from {period}. "
                f"The data of world {world.name!r} runs from {world.extent}."
            )
        # Undated ties are in every period, even one that lies outside the dated data.
        covered = period.clip(world.extent)
        self.period = covered if covered.seconds else world.extent

    @cached_property
    def guilds(self) -> "pd.Series[str]":
        return self.world.guilds_before(self.period.end).reindex(self.world.players)

    @cached_property
    def minutes(self) -> NDArray[np.float64]:
        """Each player's time online, over the whole UTC days that the period touches."""
        online = self.world.online(self.period)
        players = self.world.numbers(online["player"])
        return np.bincount(players, online["seconds"], len(self.world.players)) / MINUTE

    @cached_property
    def network(self) -> Network:
        """The ties among the core."""
        layers = [layer for layer in self._layers(self._core) if len(layer.members)]
        if not layers:
            raise NoDataError(
                f"The core has {self._core.sum():,} player(s) and no tie among them. "
                "Relax --min-level, --min-minutes or --top-guilds."
            )
        return Network(self.guilds, layers)

    def engagement(self) -> pd.DataFrame:
        self._need_time_online("Engagement")
        core = self._core
        return time_by_activities(self._everyone.activity_counts[core], self.minutes[core])

    def crews(self, min_days: int) -> pd.DataFrame:
        """Those of a hostile activity are enemies, and are listed only if it was named."""
        found = {}
        for layer in self.network.layers:
            times, ties = self.dated_ties[layer.activity]
            inside = self._core[ties.source] & self._core[ties.target]
            inside &= bool(self._options.activities) or not is_hostile(layer.activity)
            found[layer.activity] = cross_guild_crews(
                layer, times[inside], ties[inside], self.guilds, min_days
            )
        crews = pd.concat(found, names=["activity"]).reset_index(level="activity")
        return crews.sort_values(
            ["days", "players"], ascending=False, kind="stable", ignore_index=True
        )

    @cached_property
    def _everyone(self) -> Network:
        return Network(self.guilds, self._layers(np.ones(len(self.guilds), bool)))

    def _layers(self, chosen: NDArray[np.bool_]) -> list[Layer]:
        players = self.world.players.tolist()
        return [
            Layer(
                name,
                adjacency(ties[chosen[ties.source] & chosen[ties.target]], len(players)),
                self.world.activities[name].has_sessions,
                players,
                self._options.method,
                self._options.seed,
            )
            for name, (_, ties) in self.dated_ties.items()
        ]

    @cached_property
    def _core(self) -> NDArray[np.bool_]:
        """Who passes the filter of Pang and Chen's section 5, as far as it was asked for."""
        options, core = self._options, np.ones(len(self.guilds), bool)
        if options.min_level is not None:
            core &= self._levels() >= options.min_level
        if options.min_minutes is not None:
            self._need_time_online("--min-minutes")
            core &= self.minutes >= options.min_minutes * self._weeks_observed()
        if options.top_guilds is not None:
            self.need_guilds("--top-guilds")
            active = (self._everyone.activity_counts > 0) | (self.minutes > 0)
            sizes = self.guilds[core & active].value_counts().sort_index()
            core &= self.guilds.isin(sizes.nlargest(options.top_guilds).index).to_numpy()
        return core

    def _levels(self) -> NDArray[np.float64]:
        """The last level seen in the period, or else the one from `load players`."""
        loaded = self.world.attributes().reindex(index=self.world.players, columns=["level"])
        levels = pd.to_numeric(loaded["level"], errors="coerce").astype(float)
        for _, rows in self.world.kept.days(kept.PRESENCE, self.period):
            rows = rows[rows["time"] < self.period.end].dropna(subset="level")
            levels.update(rows.sort_values("time").groupby("player")["level"].last().astype(float))
        if levels.isna().all():
            raise NoDataError(
                "--min-level needs levels, and this period has none. Run `guildgraph load "
                "presence` or `load players` on a file with a level column first."
            )
        return np.asarray(levels, np.float64)

    def _weeks_observed(self) -> float:
        days = Period(self.period.start // DAY * DAY, -(-self.period.end // DAY) * DAY)
        observed = self.world.coverage(days).observed
        return float((observed["end"] - observed["start"]).sum() / WEEK)

    def _need_time_online(self, what: str) -> None:
        if not self.minutes.any():
            raise NoDataError(
                f"{what} needs time online, and this period has none. "
                "Run `guildgraph load presence` first."
            )

    def need_guilds(self, what: str) -> None:
        if self.guilds.isna().all():
            raise NoDataError(
                f"{what} needs guilds, and nobody has one at the end of this period. "
                "Run `guildgraph load roster` first."
            )


@contextmanager
def studying(**scope: Unpack[Scope]) -> Iterator[Study]:
    options = _Options(**scope)
    period = Period.parse(options.start, options.end)
    at_least(0, options.min_minutes, "--min-minutes")
    at_least(1, options.top_guilds, "--top-guilds")
    with reading(options.world) as world:
        yield Study(world, period, options)
