"""Who will leave, which guilds will fail, and where a player belongs."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from ...cypher.findings import replace_forecast
from ...cypher.results import ResultWriter
from ...model import limits, progress
from ...model.errors import LimitError, NoDataError, UsageError
from ...model.frames import TEXT
from ...model.results import Tables
from ...model.roles import OTHERS, Columns, columns
from ...model.time import DAY, FOREVER, WEEK, Duration, Period, iso, parse_duration
from ..options import Options, at_least
from ..reading.dataset import Dataset
from ..reading.world import Names, listed
from . import needs
from .analysis import Analysis, Computed
from .decisions import accounts, likely_alts

if TYPE_CHECKING:
    from ...analytics.forecast.jobs import Result
    from ...analytics.forecast.splits import TrainingSplits

log = logging.getLogger("guildgraph")

_MOST_RANKS = 10
"""Every player has more candidates than this, if the world has that many guilds."""


@dataclass(frozen=True, kw_only=True)
class ForecastOptions(Options):
    horizon: Duration = "7d"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.seconds > limits.HORIZON_DAYS * DAY:
            raise LimitError(f"--horizon can be at most {limits.HORIZON_DAYS}d.")

    @property
    def seconds(self) -> int:
        return parse_duration(self.horizon, "--horizon")


@dataclass(frozen=True, kw_only=True)
class LeaverOptions(ForecastOptions):
    value: str | None = None


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(ForecastOptions):
    players: Names = None
    everyone: bool = False
    top: int = 3
    max_size: int | None = None
    seats: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if listed(self.players) and self.everyone:
            raise UsageError("Give either --player or --all.")
        if not 1 <= self.top <= _MOST_RANKS:
            raise UsageError(f"--top must be from 1 to {_MOST_RANKS}, not {self.top}.")
        at_least(1, self.max_size, "--max-size")
        at_least(2, self.seats, "--seats")


def _known(data: Dataset, _: object = None) -> Period:
    """It ends at the moment of the forecast."""
    extent = data.world.extent
    if data.asked.end <= extent.start:
        raise NoDataError(f"--to must be after the data's start, {iso(extent.start)}.")
    return extent if data.asked.end == FOREVER else Period(extent.start, data.asked.end)


def _forecast(
    data: Dataset, options: ForecastOptions, work: Callable[["TrainingSplits"], "Result"]
) -> Computed:
    from ...analytics.forecast.dictionary import describe_features
    from ...analytics.forecast.splits import TrainingSplits
    from ..reading.forecast_history import read_history

    def read() -> TrainingSplits:
        with progress.task("Reading the history"):
            history = read_history(data, moment, options.seconds)
            history = replace(history, accounts=accounts(data))
            return TrainingSplits(history, options.seconds, options.seed)

    moment, end = _known(data).end, data.world.extent.end
    if moment > end + DAY:
        log.warning(
            "The data ends at %s. The time from then to --to counts as an outage.", iso(end)
        )
    key, last = ("splits", options.seconds, options.seed), isinstance(options, RecommendOptions)
    result = work(data.once(key, read, last=last))
    summary = [(each.summary, each.modelled) for each in result.validations]
    return {
        "forecast": result.table,
        "backtest": pd.concat([each.backtest for each in result.validations]),
        "summary": pd.DataFrame(summary, columns=["summary", "modelled"]),
        "features": result.features,
        "dictionary": lambda: describe_features(result.features().columns),
    }


def _values(data: Dataset, options: LeaverOptions) -> "pd.Series[float] | None":
    if options.value is None:
        return None
    if options.value not in (numbers := data.attributes.select_dtypes("number")):
        raise NoDataError(
            f"--value needs a numeric attribute, and {options.value!r} is none. There are: "
            f"{', '.join(numbers.columns) or 'none'}. `guildgraph load players` adds them."
        )
    return numbers[options.value].astype(float)


def _leavers(data: Dataset, options: LeaverOptions) -> Computed:
    from ...analytics.forecast import jobs

    def work(splits: "TrainingSplits") -> "Result":
        result, pairs = jobs.leavers(splits, _values(data, options)), likely_alts(data)
        ends = pairs[["player", "other"]].to_numpy(object)
        alt = pd.Series(ends[:, ::-1].ravel(), ends.ravel(), TEXT)
        alt = alt[~alt.index.duplicated() & ~alt.index.isin(accounts(data).index)]
        named = alt.reindex(result.table["player"]).array
        return replace(result, table=result.table.assign(likely_alt=named))

    return _forecast(data, options, work)


def _guilds(data: Dataset, options: ForecastOptions) -> Computed:
    from ...analytics.forecast import jobs

    def work(splits: "TrainingSplits") -> "Result":
        # The models' own week stretches over outages. The count that is shown does not.
        result, end = jobs.guilds(splits), _known(data).end
        active = data.guilds[data.active.during(Period(end - WEEK, end))].value_counts()
        members = active.reindex(result.table["guild"], fill_value=0).to_numpy()
        return replace(result, table=result.table.assign(active_members=pd.array(members, "Int64")))

    return _forecast(data, options, work)


def _recommend(data: Dataset, options: RecommendOptions) -> Computed:
    from ...analytics.forecast import jobs

    def work(splits: "TrainingSplits") -> "Result":
        return jobs.recommend(
            splits,
            everyone=options.everyone,
            named=listed(options.players),
            top=options.top,
            max_size=options.max_size,
            seats=options.seats,
        )

    return _forecast(data, options, work)


def _storing(
    properties: Callable[[pd.DataFrame], pd.DataFrame],
) -> Callable[[ResultWriter, Tables, ForecastOptions], None]:
    def store(writer: ResultWriter, tables: Tables, options: ForecastOptions) -> None:
        replace_forecast(writer, properties(tables["forecast"]), tables["summary"], options.seconds)

    return store


def _of_leavers(table: pd.DataFrame) -> pd.DataFrame:
    rows = table.set_index("player")
    texts = rows[["guild", "leave_reasons", "quit_reasons", "established"]].add_prefix("forecast_")
    return rows[["leave_probability", "quit_probability"]].join(texts)


def _of_guilds(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_index("guild").drop(columns="model").add_prefix("forecast_")


def _of_recommendations(table: pd.DataFrame) -> pd.DataFrame:
    lists: dict[str, tuple[list[str], list[str]]] = {}
    for player, guild, reasons in table[["player", "guild", "reasons"]].to_numpy(object):
        guilds, texts = lists.setdefault(player, ([], []))
        guilds.append(guild)
        texts.append(reasons)
    index = pd.Index(list(lists), name="player")
    return pd.DataFrame(list(lists.values()), index, ["recommended_guilds", "recommended_reasons"])


def _tables(forecast: Columns, outcomes: str) -> dict[str, Columns]:
    return {
        "forecast": forecast,
        "backtest": columns(
            text="forecast predictor measure",
            number="value low high expected",
            count="cases events",
        ),
        "summary": columns(text="summary", flag="modelled"),
        "features": columns(
            time="time",
            player="player",
            guild="guild",
            flag=outcomes,
            number=OTHERS,
        ),
        "dictionary": columns(text="column unit meaning"),
    }


LEAVERS = Analysis(
    name="leavers",
    command="forecast leavers",
    version=3,
    options=LeaverOptions,
    needs=[needs.times, _values],
    period=_known,
    compute=_leavers,
    tables=_tables(
        columns(
            player="player likely_alt",
            guild="guild",
            share="leave_probability quit_probability",
            number="value at_stake",
            text="leave_reasons quit_reasons leave_model quit_model value_unit",
            flag="established",
        ),
        outcomes="left quit",
    ),
    store=_storing(_of_leavers),
)
GUILDS = Analysis(
    name="guilds",
    command="forecast guilds",
    version=2,
    options=ForecastOptions,
    needs=[needs.times, _known, needs.guilds],
    period=_known,
    compute=_guilds,
    tables=_tables(
        columns(
            guild="guild",
            share="fail_probability cohesion largest_community dependence",
            count="members active_members communities trend",
            number="members_at_stake",
            text="reasons model",
        ),
        outcomes="failed",
    ),
    store=_storing(_of_guilds),
)
RECOMMEND = Analysis(
    name="recommend",
    command="forecast recommend",
    version=3,
    options=RecommendOptions,
    needs=[needs.times, _known, needs.guilds],
    period=_known,
    compute=_recommend,
    tables=_tables(
        columns(
            player="player",
            count="rank members",
            guild="guild present_guild",
            share="probability",
            text="reasons model",
        ),
        outcomes="joined",
    ),
    store=_storing(_of_recommendations),
)
