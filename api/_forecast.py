"""Who will leave, which guilds will fail, and where a player belongs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Unpack

import pandas as pd

from ..engine.analyses.analysis import Analysis
from ..engine.analyses.forecasts import GUILDS, LEAVERS, RECOMMEND
from ..engine.reading.world import Names, listed
from ..engine.runner import answer
from ..model.time import Duration, to_datetime
from ._arguments import Question


class ForecastQuestion(Question, total=False):
    horizon: Duration
    seed: int


@dataclass(frozen=True)
class Forecast:
    """A forecast made at the moment `at`, with the evidence for trusting it."""

    at: datetime
    table: pd.DataFrame
    backtest: pd.DataFrame
    """How the same method did on earlier days, beside plain baselines."""
    summary: list[str]
    """For each question, how it was answered and how well that did in the backtest."""
    features: Callable[[], pd.DataFrame] = field(repr=False)
    """Gives the models' inputs at `at` and at earlier times, with the outcomes that are known."""
    dictionary: Callable[[], pd.DataFrame] = field(repr=False)
    """Gives the unit and meaning of each column of `features`."""


def forecast_leavers(*, value: str | None = None, **question: Unpack[ForecastQuestion]) -> Forecast:
    """Each member's chance of leaving their guild, and each active player's of quitting.

    Rows are in order of the chance of quitting times the attribute `value`, or last week's play.
    """
    return _forecast(LEAVERS, value=value, **question)


def forecast_guilds(**question: Unpack[ForecastQuestion]) -> Forecast:
    """Each guild's health, and its chance of losing half its members."""
    return _forecast(GUILDS, **question)


def recommend_guilds(
    *,
    players: Names = None,
    everyone: bool = False,
    top: int = 3,
    max_size: int | None = None,
    seats: int | None = None,
    **question: Unpack[ForecastQuestion],
) -> Forecast:
    """The `top` guilds, of at most `max_size` members, that each player is likeliest to join.

    By default it covers the active players who have no guild, or are more closely tied to another
    than to their own. An answer for named `players` is not stored. Guilds with all their `seats`
    taken are left out. By default that limit is observed.
    """
    if named := listed(players):
        question["store"] = False
    return _forecast(
        RECOMMEND,
        players=named,
        everyone=everyone,
        top=top,
        max_size=max_size,
        seats=seats,
        **question,
    )


def _forecast(analysis: Analysis[Any], *, world: str = "default", **given: Any) -> Forecast:
    found = answer(analysis, world=world, **given)
    at, summary = to_datetime(found.provenance.period.end), found["summary"]["summary"].tolist()
    table, backtest = (found[x].assign(world=world, at=at) for x in ("forecast", "backtest"))

    def features() -> pd.DataFrame:
        return found["features"].assign(world=world)

    return Forecast(at, table, backtest, summary, features, found.on_demand["dictionary"])
