"""Whether what a studio did has worked, and whom to act on. See docs/decisions.md."""

import logging
from dataclasses import dataclass
from typing import Any, Unpack

import pandas as pd

from ..engine.analyses import experiments
from ..engine.analyses.decisions import ALTS, COMPARE, RETENTION
from ..engine.ingest.loading import check_name
from ..engine.options import OfActivities
from ..engine.player_table import describe_columns, player_table, roles
from ..engine.pseudonyms import id_mask
from ..engine.reading.world import Names
from ..engine.runner import answer, asking
from ..loaders.files.options import ReadOptions, Source
from ..loaders.outcomes import read_outcomes
from ..model.roles import with_role_types
from ..model.tables import with_period
from ..model.time import Duration, Moment, iso
from ..model.words import listed, percent
from ._arguments import PeriodQuestion, Question

log = logging.getLogger("guildgraph")


@dataclass(frozen=True)
class Measurement:
    effects: pd.DataFrame
    """Each metric's relative effect, its 95% interval, and the arms' adjusted means."""
    arms: pd.DataFrame
    """The players and clusters of each arm, and the active players who have none."""
    contact: pd.DataFrame
    """For each friendly activity, the share that crossed the arms."""


def players(
    *,
    every: Duration | None = None,
    dictionary: bool = False,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """A row of measures and attributes for each player, and for each period of `every` days.

    With `dictionary`, the unit and meaning of each column instead.
    """
    with asking(OfActivities, world=world, activities=activities, start=start, end=end) as asked:
        data, table = asked[0], player_table(*asked, None if dictionary else every)
        if dictionary:
            return describe_columns(table, data.attributes.shape[1])
        return id_mask(data.world, pseudonyms).table(table, roles(table))


def retention(*, by: str | None = None, **question: Unpack[PeriodQuestion]) -> pd.DataFrame:
    """The share of players who still play on each day, for all and for each segment of `by`.

    `by` is `guild`, `team`, `community`, or any measure or attribute that `players` gives.
    """
    return answer(RETENTION, by=by, **question)["retention"]


def compare(*, at: Moment, **question: Unpack[PeriodQuestion]) -> pd.DataFrame:
    """Each metric in the weeks before and after `at`, and the range of ordinary weeks' changes."""
    return answer(COMPARE, at=at, **question)["compare"]


def alts(*, start: Moment | None = None, **question: Unpack[Question]) -> pd.DataFrame:
    """Pairs of characters that may be one person, the likeliest first. Nothing is merged."""
    return answer(ALTS, start=start, **question)["alts"]


def assign_experiment(
    name: str,
    *,
    seed: int | None = None,
    max_size: int | None = None,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    pseudonyms: bool = False,
) -> pd.DataFrame:
    """Put whole communities into two arms, for good. The experiment runs from the period's end.

    The table's `attrs` hold the `smallest_effects` that a week of it could find.
    """
    check_name(name, "experiment")
    given: dict[str, Any] = {"world": world, "activities": activities, "start": start, "end": end}
    given |= {"seed": seed, "max_size": max_size}
    with asking(experiments.AssignOptions, writes=True, **given) as (data, options):
        made = experiments.assign(data, name, options)
        arms = with_role_types(made.arms, experiments.ASSIGNMENT)
        arms = id_mask(data.world, pseudonyms).table(arms, experiments.ASSIGNMENT)
    sizes = [f"{percent(size)} in {metric}" for metric, size in made.smallest_effects.items()]
    log.info(
        "The experiment runs from %s. The smallest effect that a week of it could find is %s.",
        iso(made.period.end),
        listed(sizes or ["unknown, since it has too few clusters"]),
    )
    arms = with_period(arms, made.period)
    arms.attrs["smallest_effects"] = dict(made.smallest_effects)
    return arms


def measure_experiment(
    name: str,
    *,
    outcome: Source | None = None,
    mapping: dict[str, str] | None = None,
    encoding: str = "utf-8",
    **question: Unpack[PeriodQuestion],
) -> Measurement:
    """The treatment's effect on each of our measures, or on each column of `outcome`.

    That is a file or frame with a row for each player, read as `load_players` would. What it
    gives is never stored.
    """
    outcomes = None
    if outcome is not None:
        outcomes = read_outcomes(outcome, ReadOptions(mapping=mapping or {}, encoding=encoding))
        question["store"] = False
    found = answer(experiments.measurement(name, outcomes), **question)
    return Measurement(*(found[table] for table in found.tables))
