"""What the report and the explorer both show."""

import pandas as pd

from ..cypher import forecasts
from ..engine.analyses.guilds import MOVES, RELATIONS
from ..engine.analyses.players import CHANGES, NEWCOMERS
from ..engine.pseudonyms import IdMask
from ..engine.reading.dataset import Dataset
from ..engine.reading.profiles import Profiles
from ..engine.reading.world import World
from ..engine.runner import current
from ..model.time import WEEK, Period, to_datetime
from ..report.sections.forecast import Stored


def overview(data: Dataset, mask: IdMask) -> tuple[dict[str, pd.DataFrame], Period]:
    """The tables that a page opens with, as far as the world has them, and its last week."""
    tables, period = {}, data.period
    week = Period(period.end - WEEK, period.end) if data.world.is_dated else period
    for analysis in (CHANGES, NEWCOMERS, MOVES, RELATIONS):
        if found := current(analysis, data):
            tables[analysis.name] = mask.result(found)[next(iter(analysis.tables))]
    for name, column, start in (
        ("moves", "at", period.start),
        ("newcomers", "arrived", week.start - WEEK),
    ):
        if name in tables:
            tables[name] = tables[name][tables[name][column] >= to_datetime(start)]
    return tables, week


def stored_forecasts(world: World, period: Period, mask: IdMask) -> dict[str, Stored]:
    """By kind, those that were made within the period."""
    profiles = Profiles(world, period, mask)
    return {
        made.kind: Stored(**vars(made), rows=profiles.table(f"forecasts.{made.kind}"))
        for made in forecasts.read_records(world.database, world.name)
        if period.start < made.at <= period.end
    }
