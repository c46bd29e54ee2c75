"""Who will leave, which guilds will fail, and where a player belongs."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TypedDict, Unpack

import pandas as pd

from ..analytics.forecast import jobs
from ..analytics.forecast.splits import TrainingSplits
from ..cypher.forecasts import Record, replace_forecast
from ..engine.reading.forecast_history import read_history
from ..engine.reading.scope import at_least
from ..engine.reading.world import Names, World, listed, reading, writing
from ..model import limits, progress
from ..model.errors import LimitError, NoDataError, UsageError
from ..model.tables import with_datetimes
from ..model.time import (
    DAY,
    UNDATED,
    Duration,
    Moment,
    iso,
    parse_duration,
    parse_moment,
    to_datetime,
)

log = logging.getLogger("guildgraph")


class ForecastOptions(TypedDict, total=False):
    world: str
    horizon: Duration
    end: Moment | None
    """Nothing from here on is used. By default it is the data's end."""
    seed: int
    store: bool
    """Whether the result replaces the last one on the nodes, as it does by default."""
    pseudonyms: bool


@dataclass(frozen=True)
class Forecast:
    """A forecast made at the moment `at`, with the evidence for trusting it."""

    at: datetime
    table: pd.DataFrame
    backtest: pd.DataFrame
    """How the same method did on earlier days, beside plain baselines."""
    summary: list[str]
    """For each question, how it was answered and how well that did in the backtest."""
    _features: Callable[[], pd.DataFrame] = field(repr=False)

    def features(self) -> pd.DataFrame:
        """The models' inputs at `at` and at earlier times, with the outcomes that are known."""
        return with_datetimes(self._features(), "time")


def forecast_leavers(**options: Unpack[ForecastOptions]) -> Forecast:
    """Each member's chance of leaving their guild, and each active player's of quitting."""
    return _forecast("leavers", jobs.leavers, _of_leavers, **options)


def forecast_guilds(**options: Unpack[ForecastOptions]) -> Forecast:
    """Each guild's health, and its chance of losing half its members."""
    return _forecast("guilds", jobs.guilds, _of_guilds, **options)


def recommend_guilds(
    *,
    players: Names = None,
    everyone: bool = False,
    top: int = 3,
    max_size: int | None = None,
    **options: Unpack[ForecastOptions],
) -> Forecast:
    """The `top` guilds, of at most `max_size` members, that each player is likeliest to join.

    By default it covers the active players who have no guild, or are more closely tied to another
    than to their own. An answer for named `players` is not stored.
    """
    named = listed(players)
    if named and everyone:
        raise UsageError("Give either --player or --all.")
    if not 1 <= top <= jobs.MOST_RANKS:
        raise UsageError(f"--top must be from 1 to {jobs.MOST_RANKS}, not {top}.")
    at_least(1, max_size, "--max-size")
    job = partial(jobs.recommend, everyone=everyone, named=named, top=top, max_size=max_size)
    return _forecast("recommend", job, None if named else _of_recommendations, **options)


def _forecast(
    kind: str,
    work: Callable[[TrainingSplits], jobs.Result],
    properties: Callable[[pd.DataFrame], pd.DataFrame] | None,
    *,
    world: str = "default",
    horizon: Duration = "7d",
    end: Moment | None = None,
    seed: int = 0,
    store: bool = True,
    pseudonyms: bool = False,
) -> Forecast:
    seconds = parse_duration(horizon, "--horizon")
    if seconds > limits.HORIZON_DAYS * DAY:
        raise LimitError(f"--horizon can be at most {limits.HORIZON_DAYS}d.")
    asked = None if end is None else parse_moment(end, "--to")

    def compute(source: World) -> tuple[Record, jobs.Result]:
        moment = _moment(source, asked)
        with progress.task("Reading the history"):
            splits = TrainingSplits(read_history(source, moment, seconds), seconds, seed)
        with progress.task("Learning and backtesting"):
            result = work(splits)
        summary = [validation.summary for validation in result.validations]
        return Record(kind, moment, seconds, summary, result.validations[0].modelled), result

    if properties is None or not store:
        with reading(world) as source:
            record, result = compute(source)
    else:
        with writing(world, "forecast") as (source, job):
            record, result = compute(source)
            replace_forecast(job, record, properties(result.table))
    at, shown = to_datetime(record.at), source.shown(pseudonyms)
    backtest = pd.concat([each.backtest for each in result.validations], ignore_index=True)
    table, backtest = (x.assign(world=world, at=at) for x in (shown.table(result.table), backtest))

    def features() -> pd.DataFrame:
        return shown.table(result.features()).assign(world=world)

    return Forecast(at, table, backtest, record.summary, features)


def _moment(world: World, asked: int | None) -> int:
    extent = world.extent
    if extent.start == UNDATED:
        raise NoDataError(
            f"World {world.name!r} has no data with times, and a forecast learns from them. "
            "Run `guildgraph load presence`, `load sessions` or `load interactions` first."
        )
    if asked is None:
        return extent.end
    if asked <= extent.start:
        raise NoDataError(f"--to must be after the data's start, {iso(extent.start)}.")
    if asked > extent.end + DAY:
        log.warning(
            "The data ends at %s. The time from then to --to counts as an outage.", iso(extent.end)
        )
    return asked


def _of_leavers(table: pd.DataFrame) -> pd.DataFrame:
    rows = table.set_index("player")
    texts = rows[["guild", "leave_reasons", "quit_reasons", "established"]].add_prefix("forecast_")
    return rows[["leave_probability", "quit_probability"]].join(texts)


def _of_guilds(table: pd.DataFrame) -> pd.DataFrame:
    rows = table.set_index("guild").drop(columns="model")
    return rows.add_prefix("forecast_")


def _of_recommendations(table: pd.DataFrame) -> pd.DataFrame:
    lists: dict[str, tuple[list[str], list[str]]] = {}
    for player, guild, reasons in table[["player", "guild", "reasons"]].to_numpy(object):
        guilds, texts = lists.setdefault(player, ([], []))
        guilds.append(guild)
        texts.append(reasons)
    index = pd.Index(list(lists), name="player")
    return pd.DataFrame(list(lists.values()), index, ["recommended_guilds", "recommended_reasons"])
