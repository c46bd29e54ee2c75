"""Forecasts seven days ahead, in their own backtests."""

from collections.abc import Iterator

import pandas as pd
from sklearn.metrics import roc_auc_score

import guildgraph.api as gg
from guildgraph.analytics.forecast import jobs
from guildgraph.analytics.forecast.questions import LEAVE, QUIT
from guildgraph.analytics.forecast.splits import TrainingSplits
from guildgraph.engine.reading.dataset import Dataset
from guildgraph.engine.reading.forecast_history import read_history
from guildgraph.engine.reading.world import reading
from guildgraph.model.time import WEEK, iso

from . import travian
from .worlds import wowah_world

_HEADLINES = ["auc", "top 3"]


def run() -> pd.DataFrame:
    """Each forecast beside its plain baselines, with 95% intervals."""
    tables = {}
    for name, world in _worlds():
        forecasts = (gg.forecast_leavers, gg.forecast_guilds, gg.recommend_guilds)
        scores = pd.concat(forecast(world=world).backtest for forecast in forecasts)
        tables[name] = scores[scores["measure"].str.removesuffix(" gain").isin(_HEADLINES)]
    table = pd.concat(tables, names=["trace"]).reset_index(level="trace")
    return table.drop(columns="expected")


def moments() -> pd.DataFrame:
    """How the backtest of leaving varies with the day on which Travian is cut off."""
    rows = []
    world = travian.world()
    for day in range(17, travian.DAYS + 1):
        end = travian.days(1, day)["end"]
        scores = gg.forecast_leavers(world=world, end=end, store=False).backtest
        ours = scores.query("forecast == 'leave' and predictor == 'forecast'")
        values = ours.set_index("measure")["value"]
        rows.append({"day": day, "auc": values["auc"], "gain": values["auc gain"]})
    return pd.DataFrame(rows)


def replays() -> pd.DataFrame:
    """The backtest beside real forecasts made at its moments, which see no later row at all."""
    rows = []
    for name, world in _worlds():
        rows += [{"trace": name, **row} for row in replay(world)]
    return pd.DataFrame(rows)


def replay(world: str) -> list[dict[str, object]]:
    with reading(world) as source:
        splits = TrainingSplits(read_history(Dataset(source), source.extent.end, WEEK), WEEK)
    tests = [splits.snapshots[index] for index in splits.tests]
    made = [gg.forecast_leavers(world=world, end=iso(x.origin), store=False).table for x in tests]
    rows = []
    for question, validation in zip((LEAVE, QUIT), jobs.leavers(splits).validations, strict=True):
        chances, outcomes = [], []
        for then, table in zip(tests, made, strict=True):
            chance = table.set_index("player")[f"{question.name}_probability"]
            asked = question.asked(then) & then.active
            chances += chance.reindex(then.network.players[asked]).fillna(0).tolist()
            outcomes += question.outcome(then, then.end)[asked].tolist()
        aucs = {
            "backtest": validation.backtest["value"][0],
            "real": roc_auc_score(outcomes, chances),
        }
        rows.append({"forecast": question.name, **aucs})
    return rows


def _worlds() -> Iterator[tuple[str, str]]:
    yield "Travian", travian.world()
    yield "2008-06-07", wowah_world("2008-06-07")
