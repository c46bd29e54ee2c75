"""What a period looks like. Its communities are found in memory, and nothing is written."""

import logging
from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from ..analytics.measures.bridges import bridge_impact, bridge_players
from ..analytics.measures.layers import describe_communities, describe_layers
from ..analytics.measures.network import Network
from ..analytics.measures.overlap import overlaps
from ..model.errors import NoDataError
from ..model.tables import with_datetimes
from ._internal.study import Scope, Study, at_least, studying

log = logging.getLogger("guildgraph")

CREW_DAYS = 3


@dataclass(frozen=True)
class Bridges:
    players: pd.DataFrame
    """Those with ties in several activities, and how much hangs on each."""

    impact: pd.DataFrame
    """The whole network as it is, without them, and without as many players at random."""


def layers(*, by_community: bool = False, **scope: Unpack[Scope]) -> pd.DataFrame:
    """The size, shape and guild fit of each activity's network, and of all together.

    With `by_community`, a row for each of their communities instead.
    """
    with studying(**scope) as study:
        network = study.network
    if network.guilds.isna().all():
        log.warning("Guild fit needs guilds. Run `guildgraph load roster` to add them.")
    return describe_communities(network) if by_community else describe_layers(network)


def overlap(*, top: int = 3, **scope: Unpack[Scope]) -> pd.DataFrame:
    """For each two activities, the `top` pairs of communities by Jaccard index.

    Each row repeats the maximum and the mean over all pairs from those two activities.
    """
    at_least(1, top, "--top")
    with studying(**scope) as study:
        return overlaps(_of_several_layers(study), top)


def bridges(**scope: Unpack[Scope]) -> Bridges:
    """The players who join the activities, and what comes apart without them."""
    with studying(**scope) as study:
        network = _of_several_layers(study)
    return Bridges(bridge_players(network), bridge_impact(network))


def engagement(**scope: Unpack[Scope]) -> pd.DataFrame:
    """Players and their minutes online, by the number of activities in which they have a tie."""
    with studying(**scope) as study:
        return study.engagement()


def crews(*, min_days: int = CREW_DAYS, **scope: Unpack[Scope]) -> pd.DataFrame:
    """Lasting crews whose members are in several guilds, the steadiest first."""
    at_least(1, min_days, "--min-days")
    with studying(**scope) as study:
        study.need_guilds("Finding cross-guild crews")
        return with_datetimes(study.crews(min_days), "first_day", "last_day")


def _of_several_layers(study: Study) -> Network:
    first, *others = study.network.layers
    if not others:
        raise NoDataError(
            f"This compares activities, but only {first.activity!r} has ties here. Widen the "
            "options, or run `guildgraph load interactions` to add another activity first."
        )
    return study.network
