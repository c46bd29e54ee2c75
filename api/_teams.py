"""Standing teams."""

import logging

import pandas as pd

from ..analytics.communities.options import DetectionOptions
from ..analytics.teams.find import MIN_DAYS, find_teams
from ..analytics.teams.identity import with_lasting_ids
from ..cypher import kept
from ..cypher.teams import read_cores, replace_teams
from ..engine.reading.scope import at_least, read_network
from ..engine.reading.world import Names, writing
from ..model.errors import NoDataError
from ..model.tables import with_datetimes
from ..model.time import Moment, Period

log = logging.getLogger("guildgraph")


def teams(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    by_team: bool = False,
    min_days: int = MIN_DAYS,
    max_size: int | None = None,
    seed: int = 0,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """The players of each standing team, or with `by_team` the teams. They may share players.

    A team met on `min_days` days or more, in sessions of at most `max_size` players. The teams are
    stored in place of the last ones of these activities, and keep their ids. Nothing is left to
    chance, so `seed` changes nothing.
    """
    at_least(2, min_days, "--min-days")
    period, options = Period.parse(start, end), DetectionOptions(seed=seed, max_size=max_size)
    with writing(world, "findings") as (source, job):
        chosen = {
            each.name: each
            for each in source.choose(activities)
            if each.has_sessions and (activities or not each.hostile)
        }
        if not chosen:
            raise NoDataError(
                "Teams are found in friendly sessions, and there are none here. Name another "
                "--activity, or run `guildgraph load sessions` or `load presence` first."
            )
        network = read_network(source, period, list(chosen), options)
        outages = source.gaps(kept.PRESENCE, period)
        found = {
            layer.activity: find_teams(
                layer,
                network.guilds,
                period.clip(chosen[layer.activity].extent).end,
                outages,
                min_days=min_days,
                max_size=max_size,
            )
            for layer in network.layers
        }
        known = read_cores(job)
        result = with_lasting_ids(found, known)
        replaced = known.loc[known["current"] & known["activity"].isin(chosen), "team"]
        replace_teams(job, replaced.tolist(), *result)
        shown = source.shown(pseudonyms)
    if result.teams.empty:
        log.warning("No group met on %d days or more, and more often than by chance.", min_days)
    if by_team:
        return shown.table(with_datetimes(result.teams, "first_session", "last_session"))
    return shown.table(result.members)
