"""Questions about named guilds. docs/guilds.md describes the methods."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...cypher import findings, kept
from ...model.results import Shuffle
from ...model.roles import columns
from ...model.time import DAY, UNDATED, Period
from ..options import OfActivities, Options, at_least
from ..reading.dataset import RECENT, Dataset
from ..reading.world import Names, listed
from . import needs
from .analysis import Analysis, Computed, Null

if TYPE_CHECKING:
    from ...analytics.guilds.relations import Relations

log = logging.getLogger("guildgraph")


@dataclass(frozen=True, kw_only=True)
class LeaderOptions(OfActivities):
    top: int = 3

    def __post_init__(self) -> None:
        at_least(1, self.top, "--top")


def _recent(data: Dataset, options: OfActivities) -> Period:
    return data.recent(options.activities)


def relations_in(data: Dataset, names: Names, period: Period, *, last: bool = False) -> "Relations":
    """They can be asked about the period, and about the two weeks before its end."""
    from ...analytics.guilds.relations import Relations

    def prepare() -> Relations:
        network, spells = data.since(start).network(names), data.memberships
        joined = spells.groupby("player")["start"].max()
        joined = joined.reindex(network.players, fill_value=UNDATED)
        # The first roster does not say since when its members have been there.
        since = np.where(joined > spells["start"].min(), joined, UNDATED)
        return Relations(network, since, data.active, period.end)

    start = min(period.start, period.end - RECENT)
    return data.once(("relations", start, period.end, *listed(names)), prepare, last=last)


def _relations(data: Dataset, options: OfActivities) -> Computed:
    period = _recent(data, options)
    if not any(each.hostile for each in data.world.choose(options.activities)):
        log.info(
            "Wars and farming need a hostile activity, so only partners are sought. "
            "Run `guildgraph load interactions --stance hostile` to add one."
        )
    return {"relations": relations_in(data, options.activities, period).current(period)}


def all_moves(data: Dataset) -> pd.DataFrame:
    """Up to the period's end."""
    from ...analytics.guilds.moves import find_moves

    def find() -> pd.DataFrame:
        has_roster = data.world.kept.counts(kept.ROSTER, Period(UNDATED + DAY))
        return find_moves(data.memberships, data.period.end, None if has_roster else data.active)

    return data.once("moves", find)


def _moves(data: Dataset, _: Options) -> Computed:
    spells = data.memberships
    if spells["start"].nunique() == 1 and spells["end"].min() >= data.world.extent.end:
        log.info("Moves need guilds at several times. Run `guildgraph load roster` again.")
    return {"moves": all_moves(data)}


def _leaders(data: Dataset, options: LeaderOptions) -> Computed:
    from ...analytics.guilds.leaders import find_leaders

    recent = data.since(_recent(data, options).start)
    network = recent.network(options.activities, with_hostile=False)
    return {"leaders": find_leaders(network, options.top)}


RELATIONS = Analysis(
    name="relations",
    command="analyze relations",
    version=3,
    options=OfActivities,
    needs=[needs.guilds, needs.activities],
    period=_recent,
    compute=_relations,
    null=Null(Shuffle.PARTNERS),
    tables={
        "relations": columns(
            guild="guild other",
            text="relation change evidence",
            time="since",
            count="pairs pairs_last_week pairs_week_before",
            number="expected",
        )
    },
    store=lambda writer, tables, _: findings.replace_relations(writer, tables["relations"]),
)
MOVES = Analysis(
    name="moves",
    command="analyze moves",
    version=3,
    options=Options,
    needs=[needs.guilds],
    compute=_moves,
    null=Null(Shuffle.GUILDS),
    tables={
        "moves": columns(
            time="at",
            text="event evidence",
            guild="guild other",
            count="players guild_size stayed",
            number="expected",
            players="first_movers members",
            guilds="destinations",
        )
    },
    store=lambda writer, tables, _: findings.replace_moves(writer, tables["moves"]),
)
LEADERS = Analysis(
    name="leaders",
    command="analyze leaders",
    version=2,
    options=LeaderOptions,
    needs=[needs.guilds, needs.activities],
    period=_recent,
    compute=_leaders,
    null=Null(Shuffle.PARTNERS),
    tables={
        "leaders": columns(
            guild="guild",
            player="player",
            count="rank contacts",
            number="reliance expected",
            players="followers",
            text="reasons",
        )
    },
    store=lambda writer, tables, _: findings.replace_leaders(writer, tables["leaders"]),
    ranked=True,
)
