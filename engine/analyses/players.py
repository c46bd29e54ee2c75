"""Questions about named players, and what changed in the last week."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from ...model.errors import NoDataError
from ...model.frames import TEXT
from ...model.headlines import ACTIVE
from ...model.results import Shuffle
from ...model.roles import columns
from ...model.time import DAY, UNDATED, WEEK, Period
from ...model.words import counted
from ..options import OfActivities, Options
from ..reading.dataset import Dataset
from ..reading.world import Names
from . import needs
from .analysis import Analysis, Computed, Null
from .guilds import all_moves, relations_in

if TYPE_CHECKING:
    from ...analytics.guilds.newcomers import Newcomers

log = logging.getLogger("guildgraph")


@dataclass(frozen=True, kw_only=True)
class ChangeOptions(Options):
    activities: Names = None


def _giving(data: Dataset, options: OfActivities) -> list[str]:
    from ...analytics.guilds.feeders import giving_activities

    named = options.activities
    names = [
        x.name for x in data.world.choose(named) if not x.has_sessions and (named or not x.hostile)
    ]
    if not (names := names if named else giving_activities(names)):
        raise NoDataError(
            "Finding feeders needs trades, gifts or transfers from one player to another. Run "
            "`guildgraph load interactions --activity trades` first, or name such "
            "interactions with --activity."
        )
    return names


def _feeders(data: Dataset, options: OfActivities) -> Computed:
    from ...analytics.guilds.feeders import find_feeders

    names = _giving(data, options)
    period, friendly = (
        data.recent(names),
        [x.name for x in data.world.choose(None) if not x.hostile],
    )
    network = data.since(period.start).network([*names, *friendly])
    return {"feeders": find_feeders(network, names, period)}


def _arrivals(data: Dataset, names: Names, start: int) -> "Newcomers":
    from ...analytics.guilds.newcomers import find_newcomers

    since = min(start, data.since(UNDATED).season(names).asked.start)
    network, first_week = data.since(since).network(names), None
    if since > data.world.extent.start and len(days := data.active.recorded):
        with suppress(NoDataError):
            first_week = Dataset(data.world, Period(end=int(days[:7][-1]) + DAY)).network(names)
    period, created = Period(start, data.period.end), _created(data)
    return find_newcomers(network, data.active, data.memberships, period, created, first_week)


def _created(data: Dataset) -> "pd.Series[int]":
    """The players' attribute of that name, in seconds."""
    from ...loaders.files.times import TimeParser

    given = data.attributes.rename(columns=str.lower).get("created", pd.Series(dtype=TEXT)).dropna()
    seconds, problems = TimeParser().read(pa.array(given.astype(TEXT).tolist(), pa.string()))
    usable = ~np.any([np.zeros(len(given), np.bool_), *problems.values()], axis=0)
    if not usable.all():
        log.warning(
            "`created` is no time for %s, such as %r. Write it as ISO 8601 or Unix time.",
            counted(int((~usable).sum()), "player"),
            str(given[~usable].iloc[0]),
        )
    return pd.Series(seconds[usable], given.index[usable])


def _newcomers(data: Dataset, options: OfActivities) -> Computed:
    found = _arrivals(data, options.activities, data.period.start)
    return {
        "players": found.players,
        "by_company": found.by_company,
        "by_guild": found.by_guild,
        "warm_up": pd.DataFrame({"counted_from": [int(found.counted_from.timestamp())]}),
    }


def _last_week(data: Dataset, _: Options) -> Period:
    return Period(data.period.end - WEEK, data.period.end)


def _changes(data: Dataset, options: ChangeOptions) -> Computed:
    from ...analytics.guilds import changes

    week, network = _last_week(data, options), None
    if data.world.activities:
        data.world.choose(options.activities)  # A mistyped name is no quiet period.
        with suppress(NoDataError):
            network = data.season(options.activities).network(options.activities)
    found = [*changes.in_players(data.active, week)]
    if network and network.together and len(data.active.recorded) > 7:
        new = _arrivals(data, options.activities, week.start - WEEK)
        found += changes.in_newcomers(
            new.players, data.active, week, int(new.counted_from.timestamp())
        )
    if len(data.memberships):
        found += changes.in_moves(all_moves(data), week)
        with suppress(NoDataError):
            found += changes.in_relations(relations_in(data, options.activities, week, last=True))
        found += changes.in_guilds(data.active, data.memberships, week)
    return {"changes": changes.as_table(found)}


FEEDERS = Analysis(
    name="feeders",
    command="analyze feeders",
    version=2,
    options=OfActivities,
    needs=[_giving],
    period=lambda data, options: data.recent(_giving(data, options)),
    compute=_feeders,
    null=Null(Shuffle.PARTNERS),
    tables={
        "feeders": columns(
            player="player recipient",
            activity="activity",
            number="score given returned",
            share="share",
            count="days ring ring_size",
            text="evidence",
        )
    },
    caution=(
        "These are leads for a person to review, not verdicts. The same pattern comes from a "
        "guild's bank or tax, a permitted second character, family and friends, a sponsor of a new "
        "player, a regular customer, and payment in something that the data does not hold."
    ),
)
_STAYING = columns(
    count="newcomers stayed",
    number="expected",
    share="share",
    flag="beyond_chance",
    text="evidence",
)
NEWCOMERS = Analysis(
    name="newcomers",
    command="analyze newcomers",
    version=3,
    options=OfActivities,
    needs=[needs.times, needs.activities],
    seasonal=True,
    compute=_newcomers,
    null=Null(Shuffle.GUILDS, lambda tables: tables["by_guild"].query("beyond_chance")),
    tables={
        "players": columns(
            player="player",
            count="contacts days_active",
            time="last_active arrived",
            guild="guild",
            flag="alone stayed",
            text="company evidence basis",
        ),
        "by_company": {**columns(text="company"), **_STAYING},
        "by_guild": {**columns(guild="guild"), **_STAYING},
        "warm_up": columns(time="counted_from"),
    },
    caution=(
        f"{ACTIVE} Staying means being active in the second week. Its link with company is an "
        "association, not a cause: keener players both find company and stay."
    ),
)
CHANGES = Analysis(
    name="changes",
    command="analyze changes",
    version=3,
    options=ChangeOptions,
    needs=[needs.times],
    period=_last_week,
    compute=_changes,
    null=Null(Shuffle.GUILDS, lambda tables: tables["changes"].dropna(subset="guild")),
    tables={
        "changes": columns(text="topic finding evidence", guild="guild other", count="before after")
    },
)
