"""Retention, before and after, and alts. docs/decisions.md describes the methods."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...model.errors import NoDataError
from ...model.frames import TEXT
from ...model.headlines import ACTIVE
from ...model.results import Shuffle
from ...model.roles import columns
from ...model.time import Moment, Period, iso, parse_moment
from ..options import OfActivities, Options
from ..reading.dataset import SEASON, Dataset
from . import needs
from .analysis import Analysis, Computed, Null

if TYPE_CHECKING:
    from ...analytics.decisions.measures import Play

log = logging.getLogger("guildgraph")

ACCOUNT = "account"
"""The attribute that characters of one person share."""


@dataclass(frozen=True, kw_only=True)
class RetentionOptions(OfActivities):
    by: str | None = None


@dataclass(frozen=True, kw_only=True)
class CompareOptions(OfActivities):
    at: Moment

    def __post_init__(self) -> None:
        parse_moment(self.at, "--at")


@dataclass(frozen=True, kw_only=True)
class AltOptions(Options):
    start: Moment | None = None


def _retention(data: Dataset, options: RetentionOptions) -> Computed:
    from ...analytics.decisions.retention import follow, retention
    from ..reading.play import read_play

    play = read_play(data, options.activities)
    segment = _segment(data, play, options.by) if options.by else None
    return {"retention": retention(*follow(play, data.period, segment, accounts(data)))}


def _segment(data: Dataset, play: "Play", by: str) -> Callable[[Period], "pd.Series[Any]"]:
    """Each player's value in a week. Of groups and players' ids, only whether there is one."""
    from ...analytics.decisions.measures import GROUPS

    def whether(values: "pd.Series[Any]") -> "pd.Series[str]":
        return values.notna().map({True: f"with {by}", False: f"without {by}"})

    attributes, measures = data.attributes, play.measures(Period(0, 0)).columns
    if by in GROUPS:
        return lambda week: whether(play.group(by, week))
    if by in measures:
        return lambda week: play.measures(week)[by]
    if by not in attributes:
        raise NoDataError(
            f"There is no measure or attribute {by!r}. --by takes "
            f"{', '.join([*GROUPS, *measures, *attributes])}. `guildgraph load players` adds more."
        )
    values = attributes[by].reindex(play.players)
    names_players = by == ACCOUNT or values.isin(play.players).sum() > values.count() / 2
    return lambda _: whether(values) if names_players else values


def _compared_period(data: Dataset, options: CompareOptions) -> Period:
    at, period = parse_moment(options.at, "--at"), data.period
    if not period.start < at < period.end:
        raise NoDataError(f"--at must lie within the data, {period}, but it is {iso(at)}.")
    return period.clip(Period(data.asked.start or at - SEASON, at + SEASON))


def _compare(data: Dataset, options: CompareOptions) -> Computed:
    from ...analytics.decisions import compare
    from ..reading.play import read_play

    period, at = _compared_period(data, options), parse_moment(options.at, "--at")
    play = read_play(data.since(period.start), options.activities)
    daily = compare.daily_metrics(play, period, at)
    found = compare.compare(daily)
    if (found["verdict"] == compare.NOT_WATCHED).all():
        raise NoDataError(
            f"No weekday was recorded whole both in the week before {iso(at)} and in the week "
            "after it. Load more days, or change --at."
        )
    if (found["verdict"] == compare.TOO_FEW).any():
        log.warning(
            "There are too few ordinary weeks to tell a change from the usual ups and downs: "
            "it takes %d, and the data holds %d.",
            compare.LEAST_WEEKS,
            found["ordinary_weeks"].max(),
        )
    return {"compare": found}


def accounts(data: Dataset) -> "pd.Series[str]":
    """That of each player who has one."""
    return data.attributes.reindex(columns=[ACCOUNT])[ACCOUNT].dropna().astype(TEXT)


def likely_alts(data: Dataset) -> pd.DataFrame:
    from ...analytics.decisions.alts import find_alts

    period = data.season().period
    return data.once(("alts", period), lambda: find_alts(data.spells(period)))


RETENTION = Analysis(
    name="retention",
    command="analyze retention",
    version=2,
    options=RetentionOptions,
    needs=[needs.times],
    seasonal=True,
    compute=_retention,
    tables={
        "retention": columns(
            text="segment",
            count="day players",
            share="retained low high gap adjusted_gap adjusted_low adjusted_high",
        )
    },
    caution=(
        f"{ACTIVE} Days count from the end of a player's first week, and seven without activity "
        "mean quitting. The adjusted gap is among players with like activity in that first week. "
        "Neither gap is a cause: only an experiment shows one."
    ),
)
COMPARE = Analysis(
    name="compare",
    command="analyze compare",
    version=2,
    options=CompareOptions,
    needs=[needs.times],
    period=_compared_period,
    compute=_compare,
    tables={
        "compare": columns(
            text="metric verdict",
            number="before after",
            share="change low high",
            count="ordinary_weeks days",
        )
    },
    caution=(
        "Figures are a day's, for all players. An ordinary week's change lies from low to high. "
        "Whatever else happened in that week is in the change too."
    ),
)
ALTS = Analysis(
    name="alts",
    command="analyze alts",
    version=2,
    options=AltOptions,
    needs=[needs.times, needs.time_online],
    seasonal=True,
    compute=lambda data, _: {"alts": likely_alts(data)},
    tables={
        "alts": columns(
            player="player other", count="handoffs", number="together expected", text="evidence"
        )
    },
    null=Null(Shuffle.DAYS),
    caution=(
        "These are leads for a person to review, not verdicts, and nothing is merged. The same "
        "pattern comes from a family that shares a computer or an account, and from players "
        "who take shifts. Characters that are played at the same time are not found."
    ),
    ranked=True,
)
