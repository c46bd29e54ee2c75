"""What a period's networks look like. Their communities are found in memory, and go by names."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...model.errors import NoDataError
from ...model.roles import columns
from ..options import at_least
from ..reading.dataset import Dataset
from . import needs
from .analysis import Analysis, Computed
from .core import CoreOptions, core_network, core_players, covered, minutes_online, whole_network

if TYPE_CHECKING:
    from ...analytics.network.network import Network

log = logging.getLogger("guildgraph")


@dataclass(frozen=True, kw_only=True)
class OverlapOptions(CoreOptions):
    top: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, self.top, "--top")


def _layers(data: Dataset, options: CoreOptions) -> Computed:
    from ...analytics.measures.layers import describe_communities, describe_layers

    network = core_network(data, options)
    if network.guild_ids.empty:
        log.info("Guild fit needs guilds. Run `guildgraph load roster` to add them.")
    return {
        "layers": describe_layers(network),
        "communities": lambda: describe_communities(network),
    }


def _overlap(data: Dataset, options: OverlapOptions) -> Computed:
    from ...analytics.measures.overlap import overlaps

    return {"overlap": overlaps(_of_several_layers(data, options), options.top)}


def _bridges(data: Dataset, options: CoreOptions) -> Computed:
    from ...analytics.measures.bridges import bridge_impact, bridge_players

    network = _of_several_layers(data, options)
    return {"players": bridge_players(network), "impact": bridge_impact(network)}


def _engagement(data: Dataset, options: CoreOptions) -> Computed:
    from ...analytics.measures.engagement import time_by_activities

    counts, core = whole_network(data, options).activity_counts, core_players(data, options)
    return {"engagement": time_by_activities(counts[core], minutes_online(data)[core])}


def _of_several_layers(data: Dataset, options: CoreOptions) -> "Network":
    network = core_network(data, options)
    _check_several([layer.activity for layer in network.together])
    return network


def _several_activities(data: Dataset, options: CoreOptions) -> None:
    chosen = data.world.choose(options.activities)
    _check_several([each.name for each in chosen if options.activities or not each.hostile])


def _check_several(names: list[str]) -> None:
    if len(names) < 2:
        raise NoDataError(
            f"This compares friendly activities, but has only {repr(*names) if names else 'none'}. "
            "Widen the options, or run `guildgraph load interactions` to add another one first."
        )


LAYERS = Analysis(
    name="layers",
    command="analyze layers",
    version=2,
    options=CoreOptions,
    needs=[needs.activities],
    seasonal=True,
    period=covered,
    compute=_layers,
    tables={
        "layers": columns(
            activity="activity",
            count="players ties components largest_component communities guilded",
            number="mean_path modularity guild_coefficient guild_coefficient_shuffled",
            share="clustering main_guild_share main_guild_share_shuffled",
            text="stance",
        ),
        "communities": columns(
            activity="activity",
            count="community players guilded guilds",
            guild="main_guild",
            share="main_guild_share clustering",
            number="guild_coefficient",
            community_name="community_name",
        ),
    },
)
OVERLAP = Analysis(
    name="overlap",
    command="analyze overlap",
    version=2,
    options=OverlapOptions,
    needs=[_several_activities],
    seasonal=True,
    period=covered,
    compute=_overlap,
    tables={
        "overlap": columns(
            activity="activity other_activity",
            share="maximum mean overlap",
            count="community other_community players other_players shared",
            community_name="community_name other_community_name",
        )
    },
)
BRIDGES = Analysis(
    name="bridges",
    command="analyze bridges",
    version=3,
    options=CoreOptions,
    needs=[_several_activities],
    seasonal=True,
    period=covered,
    compute=_bridges,
    tables={
        "players": columns(
            player="player",
            guild="guild",
            count="activities contacts sole_links cut_off",
            text="communities",
            community_name="community_names",
        ),
        "impact": columns(
            text="removed", count="players components largest_component", number="mean_path"
        ),
    },
)
ENGAGEMENT = Analysis(
    name="engagement",
    command="analyze engagement",
    version=2,
    options=CoreOptions,
    needs=[needs.activities, needs.time_online],
    seasonal=True,
    period=covered,
    compute=_engagement,
    tables={
        "engagement": columns(
            count="activities players", number="minutes minutes_per_player median_minutes"
        )
    },
)
