"""Narrowing a period's network to its core players, as Pang and Chen's section 5 does."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...analytics.communities.options import DetectionOptions
from ...cypher import kept
from ...model.errors import NoDataError
from ...model.time import DAY, MINUTE, WEEK, Period
from ..options import OfActivities, at_least
from ..reading.dataset import Dataset
from . import needs

if TYPE_CHECKING:
    from ...analytics.network.network import Network


@dataclass(frozen=True, kw_only=True)
class CoreOptions(OfActivities, DetectionOptions):
    min_level: int | None = None
    min_minutes: float | None = None
    top_guilds: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(0, self.min_minutes, "--min-minutes")
        at_least(1, self.top_guilds, "--top-guilds")


def covered(data: Dataset, _: object = None) -> Period:
    """Undated ties are in every period, even one that lies outside the dated data."""
    period = data.asked.clip(data.world.extent)
    return period if period.seconds else data.world.extent


def whole_network(data: Dataset, options: CoreOptions) -> "Network":
    return data.network(options.activities, options.detection)


def core_network(data: Dataset, options: CoreOptions) -> "Network":
    """The ties among the core."""
    everyone, core = whole_network(data, options), core_players(data, options)
    if not (network := everyone.among(core)).layers:
        raise NoDataError(
            f"The core has {core.sum():,} player(s) and no tie among them. "
            "Relax --min-level, --min-minutes or --top-guilds."
        )
    return network


def core_players(data: Dataset, options: CoreOptions) -> NDArray[np.bool_]:
    period, core = covered(data), np.ones(len(data.world.players), np.bool_)
    if options.min_level is not None:
        core &= _levels(data, period) >= options.min_level
    if options.min_minutes is not None:
        needs.time_online(data, options)
        core &= minutes_online(data) >= options.min_minutes * _weeks_observed(data, period)
    if options.top_guilds is not None:
        needs.guilds(data, options)
        active = data.active.during(period)
        if not active.any():  # Undated ties make nobody active at any one time.
            active = whole_network(data, options).activity_counts > 0
        sizes = data.guilds[core & active].value_counts().sort_index()
        core &= data.guilds.isin(sizes.nlargest(options.top_guilds).index).to_numpy()
    return core


def minutes_online(data: Dataset) -> NDArray[np.float64]:
    """Each player's, over the whole UTC days that the period touches."""
    players = data.world.numbers(data.online["player"])
    return np.bincount(players, data.online["seconds"], len(data.world.players)) / MINUTE


def _levels(data: Dataset, period: Period) -> NDArray[np.float64]:
    """The last level seen in the period, or else the one from `load players`."""
    loaded = data.attributes.reindex(index=data.world.players, columns=["level"])
    levels = pd.to_numeric(loaded["level"], errors="coerce").astype(float)
    for _, rows in data.world.kept.days(kept.PRESENCE, period):
        rows = rows[rows["time"] < period.end].dropna(subset="level")
        levels.update(rows.sort_values("time").groupby("player")["level"].last().astype(float))
    if levels.isna().all():
        raise NoDataError(
            "--min-level needs levels, and this period has none. Run `guildgraph load "
            "presence` or `load players` on a file with a level column first."
        )
    return np.asarray(levels, np.float64)


def _weeks_observed(data: Dataset, period: Period) -> float:
    observed = data.observed(Period(period.start // DAY * DAY, -(-period.end // DAY) * DAY))
    return float((observed["end"] - observed["start"]).sum() / WEEK)
