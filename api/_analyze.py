"""What a period looks like, and how stored communities change.

A period's communities are found in memory. `community` is then a rank by size and no stored id,
and `community_name` names it. Without a `start`, all but `events` cover the last 84 days with play.
"""

from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from ..engine.analyses.events import EVENTS
from ..engine.analyses.networks import BRIDGES, ENGAGEMENT, LAYERS, OVERLAP
from ..engine.analyses.teams import CREWS, TEAMS
from ..engine.reading.world import Names, listed
from ..engine.runner import answer
from ..model.time import Moment, Period, to_datetime
from ._arguments import CoreQuestion, PeriodQuestion


@dataclass(frozen=True)
class Bridges:
    players: pd.DataFrame
    """Those with ties in several activities, and how much hangs on each."""

    impact: pd.DataFrame
    """The whole network as it is, without them, and without as many players at random."""


def layers(*, by_community: bool = False, **question: Unpack[CoreQuestion]) -> pd.DataFrame:
    """The size, shape and guild fit of each activity's network, and of the friendly together.

    With `by_community`, a row for each of their communities instead.
    """
    return answer(LAYERS, **question)["communities" if by_community else "layers"]


def overlap(*, top: int = 3, **question: Unpack[CoreQuestion]) -> pd.DataFrame:
    """For each two activities, the `top` pairs of communities by Jaccard index.

    Each row repeats the maximum and the mean over all pairs from those two activities.
    """
    return answer(OVERLAP, top=top, **question)["overlap"]


def bridges(**question: Unpack[CoreQuestion]) -> Bridges:
    """The players who join the activities, and what comes apart without them."""
    found = answer(BRIDGES, **question)
    return Bridges(found["players"], found["impact"])


def engagement(**question: Unpack[CoreQuestion]) -> pd.DataFrame:
    """Players and their minutes online, by the number of activities in which they have a tie."""
    return answer(ENGAGEMENT, **question)["engagement"]


def teams(
    *,
    by_team: bool = False,
    min_days: int = 2,
    max_size: int | None = None,
    **question: Unpack[PeriodQuestion],
) -> pd.DataFrame:
    """The players of each standing team, or with `by_team` the teams. They may share players.

    A team met on `min_days` days or more, in sessions of at most `max_size` players. Stored teams
    keep their ids.
    """
    found = answer(TEAMS, min_days=min_days, max_size=max_size, **question)
    return _of_activities(question.get("activities"), found["teams" if by_team else "members"])


def crews(*, min_days: int = 3, **question: Unpack[CoreQuestion]) -> pd.DataFrame:
    """The cores of standing teams whose players are in several guilds, the steadiest first."""
    return answer(CREWS, min_days=min_days, **question)["crews"]


def events(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    store: bool | None = None,
) -> pd.DataFrame:
    """Communities that are born, grow, shrink, merge, split and end, in the latest detection.

    The events of the whole run are stored. Those of the windows that end within the period are
    returned.
    """
    period = Period.parse(start, end)
    result = answer(EVENTS, world=world, activities=activities, end=end, store=store)
    found = result.clip(Period(period.start))["events"]
    within = found["at"].between(to_datetime(period.start), to_datetime(period.end), "right")
    return _of_activities(activities, found[within])


def _of_activities(activities: Names, table: pd.DataFrame) -> pd.DataFrame:
    named = table[table["activity"].isin(listed(activities))] if activities else table
    return named.reset_index(drop=True)
