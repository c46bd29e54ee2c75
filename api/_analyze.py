"""What a period looks like, and how stored communities change.

A period's communities are found in memory. `community` is then a rank by size and no stored id,
and `community_name` names it.
"""

import logging
from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from ..analytics.measures.bridges import bridge_impact, bridge_players
from ..analytics.measures.crews import MIN_DAYS, cross_guild_crews
from ..analytics.measures.events import events_within, lineage
from ..analytics.measures.layers import describe_communities, describe_layers
from ..analytics.measures.overlap import overlaps
from ..analytics.network.network import Network
from ..cypher.jobs import activity_job
from ..cypher.lineage import replace_lineage
from ..engine.reading.scope import Scope, at_least, selecting
from ..engine.reading.world import Names, World, reading
from ..model.errors import NoDataError
from ..model.tables import by_activity, with_datetimes
from ..model.time import Moment, Period

log = logging.getLogger("guildgraph")


@dataclass(frozen=True)
class Bridges:
    players: pd.DataFrame
    """Those with ties in several activities, and how much hangs on each."""

    impact: pd.DataFrame
    """The whole network as it is, without them, and without as many players at random."""


def layers(*, by_community: bool = False, **scope: Unpack[Scope]) -> pd.DataFrame:
    """The size, shape and guild fit of each activity's network, and of the friendly together.

    With `by_community`, a row for each of their communities instead.
    """
    with selecting(**scope) as selection:
        network = selection.network
    if network.guild_ids.empty:
        log.warning("Guild fit needs guilds. Run `guildgraph load roster` to add them.")
    describe = describe_communities if by_community else describe_layers
    return selection.shown.table(describe(network))


def overlap(*, top: int = 3, **scope: Unpack[Scope]) -> pd.DataFrame:
    """For each two activities, the `top` pairs of communities by Jaccard index.

    Each row repeats the maximum and the mean over all pairs from those two activities.
    """
    at_least(1, top, "--top")
    with selecting(**scope) as selection:
        return selection.shown.table(overlaps(_of_several_layers(selection.network), top))


def bridges(**scope: Unpack[Scope]) -> Bridges:
    """The players who join the activities, and what comes apart without them."""
    with selecting(**scope) as selection:
        network = _of_several_layers(selection.network)
    return Bridges(selection.shown.table(bridge_players(network)), bridge_impact(network))


def engagement(**scope: Unpack[Scope]) -> pd.DataFrame:
    """Players and their minutes online, by the number of activities in which they have a tie."""
    with selecting(**scope) as selection:
        return selection.engagement()


def crews(*, min_days: int = MIN_DAYS, **scope: Unpack[Scope]) -> pd.DataFrame:
    """Lasting crews whose members are in several guilds, the steadiest first."""
    at_least(1, min_days, "--min-days")
    with selecting(**scope) as selection:
        selection.need_guilds("Finding cross-guild crews")
        found = selection.shown.table(cross_guild_crews(selection.network, min_days))
    return with_datetimes(found, "first_day", "last_day")


def events(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
) -> pd.DataFrame:
    """Communities that are born, grow, shrink, merge, split and end, in the latest detection.

    The events of the whole run are stored, replacing any from before. Those of the windows that
    end within the period are returned.
    """
    period, found = Period.parse(start, end), {}
    with reading(world) as source:
        for activity in source.detected(activities):
            with activity_job(source.database, world, activity.name) as job:
                # Read afresh under the lock, so that what is written matches what is stored.
                history = World(source.database, world).history(activity)
                if len(history.windows) > 1:
                    changes = history.events()
                    replace_lineage(job, activity.name, changes, lineage(changes))
                    found[activity.name] = events_within(changes, period)
    if not found:
        raise NoDataError(
            "Events are changes between windows, and the latest detection has only one. "
            "Run `guildgraph detect` with a shorter --window first."
        )
    return with_datetimes(by_activity(found), "at")


def _of_several_layers(network: Network) -> Network:
    if len(network.together) < 2:
        names = ", ".join(repr(layer.activity) for layer in network.together) or "none"
        raise NoDataError(
            f"This compares friendly activities, but has only {names}. Widen the options, or run "
            "`guildgraph load interactions` to add another activity first."
        )
    return network
