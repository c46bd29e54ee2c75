"""Assigning players to an experiment's arms, and measuring what it did."""

import logging
import zlib
from dataclasses import dataclass, replace

import pandas as pd

from ...cypher import experiments
from ...cypher.experiments import Experiment
from ...cypher.jobs import results_job
from ...model.errors import InputError, NoDataError, UsageError
from ...model.roles import columns
from ...model.time import Period, iso
from ...model.words import counted, listed
from ..options import OfActivities, at_least
from ..reading.dataset import Dataset
from ..reading.world import World
from . import needs
from .analysis import Analysis, Computed

log = logging.getLogger("guildgraph")

ASSIGNMENT = columns(player="player", count="cluster", text="arm")


@dataclass(frozen=True, kw_only=True)
class AssignOptions(OfActivities):
    seed: int | None = None
    """By default it follows from the name, so that two experiments do not share their arms."""
    max_size: int | None = None

    def __post_init__(self) -> None:
        at_least(2, self.max_size, "--max-size")
        if not 0 <= (self.seed or 0) < 2**32:
            raise UsageError(f"--seed must be from 0 to {2**32 - 1}, not {self.seed}.")


def assign(data: Dataset, name: str, options: AssignOptions) -> Experiment:
    """Make and store it, unless it exists. Then any options must be those that made it."""
    world, asked = data.world, options.changed()
    asked |= {} if data.asked.end == Period().end else {"end": iso(data.asked.end)}
    with results_job(world.database, world.name) as job:
        if not (stored := experiments.read_experiment(world.database, world.name, name)):
            made = _randomize(data, name, options)
            world.check_unchanged()
            experiments.add_experiment(job, made := replace(made, options=asked))
            return made
    if not asked.items() <= stored.options.items():
        raise InputError(
            f"Experiment {name!r} was assigned with other options, and an assignment never "
            "changes. Leave them out to see it, or choose another name."
        )
    log.info("Experiment %r was assigned before. These are its arms, unchanged.", name)
    return stored


def _randomize(data: Dataset, name: str, options: AssignOptions) -> Experiment:
    from ...analytics.decisions import experiments as design
    from ..reading.play import read_play

    needs.times(data, options)
    period = Period(data.recent(options.activities).start, data.period.end)
    seed = zlib.crc32(name.encode()) if options.seed is None else options.seed
    play = read_play(data.since(period.start), options.activities)
    arms = design.assign(play, period, design.clusters(play, period, seed, options.max_size), seed)
    smallest = design.smallest_effects(play, arms, period.end)
    return Experiment(name, period, {}, {str(x): float(y) for x, y in smallest.items()}, arms)


def measurement(name: str, outcomes: pd.DataFrame | None = None) -> Analysis[OfActivities]:
    """That of one experiment, by our own measures or else by these, which are indexed by player."""
    return Analysis(
        name=f"experiment {name}",
        command="experiment measure",
        version=1,
        options=OfActivities,
        period=lambda data, _: _measured_period(data, _read(data.world, name)),
        compute=lambda data, options: _measure(data, _read(data.world, name), options, outcomes),
        tables={
            "effects": columns(text="metric", share="effect low high", number="control treatment"),
            "arms": columns(text="arm", count="players clusters"),
            "contact": columns(activity="activity", share="crossed unassigned"),
        },
        caution=(
            "Effects are relative to the control arm. Each 95% interval stands alone: of twenty "
            "metrics with no effect, one will exclude zero, and more if you look every day. "
            "Contact across the arms hides a part of a social effect."
        ),
    )


def _read(world: World, name: str) -> Experiment:
    if found := experiments.read_experiment(world.database, world.name, name):
        return found
    others = ", ".join(experiments.read_names(world.database, world.name))
    advice = f"It has: {others}." if others else "Run `guildgraph experiment assign` first."
    raise NoDataError(f"World {world.name!r} has no experiment {name!r}. {advice}")


def _measured_period(data: Dataset, experiment: Experiment) -> Period:
    start = experiment.period.end
    if 0 < data.asked.start < start:
        raise UsageError(f"--from must not be before the assignment, {iso(start)}.")
    return data.asked.clip(Period(start, data.world.extent.end))


def _measure(
    data: Dataset, experiment: Experiment, options: OfActivities, outcomes: pd.DataFrame | None
) -> Computed:
    from ...analytics.decisions import experiments as design
    from ..reading.play import read_play

    arms, moment = experiment.arms, experiment.period.end
    period = _measured_period(data, experiment)
    if outcomes is None and not period.seconds:
        raise NoDataError(
            f"There is no data from {iso(period.start)} on, when experiment {experiment.name!r} "
            "runs. Run `guildgraph load` with later days, or give --outcome."
        )
    play = read_play(data.since(moment - design.HISTORY), options.activities)
    active = play.players[play.active.during(period)]
    if outcomes is None:
        outcomes = play.measures(period)
    else:
        _check_players(pd.Index(arms["player"]), outcomes.index)
    sizes = arms.groupby("arm").agg(players=("player", "size"), clusters=("cluster", "nunique"))
    sizes.loc["unassigned"] = [len(active.difference(arms["player"].tolist())), 0]
    found = design.effects(arms, outcomes, design.earlier_activity(play, moment))
    if unsure := found["metric"][found["low"].isna()].tolist():
        log.warning("Too few clusters have any %s to give an interval.", listed(unsure))
    return {
        "effects": found,
        "arms": sizes.reset_index(),
        "contact": design.contact(play, arms, period),
    }


def _check_players(assigned: "pd.Index[str]", given: "pd.Index[str]") -> None:
    unknown, missing = len(given.difference(assigned)), len(assigned.difference(given))
    if unknown == len(given):
        raise InputError(
            f"None of the {counted(unknown, 'player')} in --outcome is in this experiment. "
            "It must name them by their real ids."
        )
    if unknown:
        log.warning("--outcome has %s, left out.", counted(unknown, "unknown or unassigned player"))
    if missing:
        log.warning(
            "--outcome is missing %s, counted as zero. An empty cell leaves a player out instead.",
            counted(missing, "assigned player"),
        )
