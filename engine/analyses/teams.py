"""Standing teams, and those of them that cross guilds."""

import logging
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ...cypher.findings import read_cores, replace_teams
from ...cypher.worlds import Activity
from ...model.errors import NoDataError
from ...model.results import Shuffle
from ...model.roles import columns
from ..options import OfActivities, at_least
from ..reading.dataset import Dataset
from . import needs
from .analysis import Analysis, Computed, Null
from .core import CoreOptions, core_network, covered

if TYPE_CHECKING:
    from ...analytics.network.network import Layer
    from ...analytics.teams.find import Teams

log = logging.getLogger("guildgraph")


@dataclass(frozen=True, kw_only=True)
class TeamOptions(OfActivities):
    min_days: int = 2
    max_size: int | None = None

    def __post_init__(self) -> None:
        at_least(2, self.min_days, "--min-days")
        at_least(2, self.max_size, "--max-size")


@dataclass(frozen=True, kw_only=True)
class CrewOptions(CoreOptions):
    min_days: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, self.min_days, "--min-days")


def _with_sessions(data: Dataset, options: TeamOptions) -> list[Activity]:
    named = options.activities
    chosen = [x for x in data.world.choose(named) if x.has_sessions and (named or not x.hostile)]
    if not chosen:
        raise NoDataError(
            "Teams are found in friendly sessions, and there are none here. Name another "
            "--activity, or run `guildgraph load sessions` or `load presence` first."
        )
    return chosen


def _teams_in(data: Dataset, layer: "Layer", min_days: int, max_size: int | None) -> "Teams":
    from ...analytics.teams.find import find_teams

    def find() -> tuple["Layer", "Teams"]:
        (activity,) = data.world.choose(layer.activity)
        end = data.asked.clip(activity.extent).end
        return layer, find_teams(layer, data.guilds, end, data.outages, min_days, max_size)

    # The layer is kept with its teams, so that no other takes its id.
    return data.once(("teams", id(layer), min_days, max_size), find)[1]


def _teams(data: Dataset, options: TeamOptions) -> Computed:
    """Activities that have stored teams are covered too, so that all are of one revision."""
    from ...analytics.teams.identity import with_lasting_ids

    world = data.world
    known, loaded = read_cores(world.database, world.name), world.activities | world.combinations
    stored = loaded.keys() & set(known.loc[known["current"].astype(bool), "activity"])
    network = data.network(sorted(stored | {x.name for x in _with_sessions(data, options)}))
    found = {
        x.activity: _teams_in(data, x, options.min_days, options.max_size) for x in network.layers
    }
    teams, members = with_lasting_ids(found, known)
    if teams.empty:
        log.info(
            "No group met on %d days or more, and more often than by chance.", options.min_days
        )
    return {"members": members, "teams": teams}


def _crews(data: Dataset, options: CrewOptions) -> Computed:
    from ...analytics.measures.crews import cross_guild_crews

    least = min(options.min_days, TeamOptions.min_days)
    teams_of = partial(_teams_in, data, min_days=least, max_size=None)
    return {"crews": cross_guild_crews(core_network(data, options), options.min_days, teams_of)}


TEAMS = Analysis(
    name="teams",
    command="analyze teams",
    version=4,
    options=TeamOptions,
    needs=[_with_sessions],
    seasonal=True,
    compute=_teams,
    null=Null(Shuffle.PARTNERS, lambda tables: tables["teams"]),
    tables={
        "members": columns(
            team="team",
            activity="activity",
            player="player",
            count="sessions",
            share="attendance",
            text="role",
        ),
        "teams": columns(
            team="team",
            activity="activity",
            count="core fringe sessions days",
            share="attendance",
            guilds="guilds",
            texts="usual_days",
            text="usual_hours",
            time="first_session last_session",
            flag="fading",
        ),
    },
    store=lambda writer, tables, _: replace_teams(writer, tables["teams"], tables["members"]),
)
CREWS = Analysis(
    name="crews",
    command="analyze crews",
    version=4,
    options=CrewOptions,
    needs=[needs.activities, needs.guilds],
    seasonal=True,
    period=covered,
    compute=_crews,
    null=Null(Shuffle.PARTNERS),
    tables={
        "crews": columns(
            activity="activity",
            count="players days",
            time="first_day last_day",
            guilds="guilds",
            players="members",
        )
    },
)
