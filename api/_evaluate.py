"""Scoring predictions and detected communities against the roster."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from pathlib import Path
from typing import TypeVar, Unpack

import numpy as np
import pandas as pd

from ..analytics.game.rules import ALPHA, SKILL_MODES, Rules
from ..analytics.game.seeds import CENTRALITIES
from ..analytics.game.trial import plan_trials, run_trial, summarise
from ..analytics.measures.layers import distributions
from ..engine.analyses.game_options import TieOptions, TieRequest, check_skill_options
from ..engine.options import at_least
from ..engine.parallel import run_all
from ..engine.reading.dataset import dataset
from ..engine.reading.detections import read_histories
from ..engine.reading.world import Names
from ..engine.runner import asking, log_period
from ..model.errors import NoDataError, UsageError
from ..model.limits import MAX_ROUNDS
from ..model.tables import by_activity, with_datetimes, with_period
from ..model.time import Moment, Period

Value = TypeVar("Value", str, int, float)

_PICTURES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class _Experiment:
    """The values that an experiment tries, unless the caller gives others."""

    known: Sequence[int]
    runs: int
    centrality: Sequence[str] = ("degree",)
    skills: Sequence[str] = ()
    alpha: Sequence[float] = (ALPHA,)


_EXPERIMENTS = {
    None: _Experiment(known=(1, 4, 10), runs=1),
    "seeds": _Experiment(known=(1, 2, 4, 6, 8, 10), runs=5, centrality=CENTRALITIES),
    "alpha": _Experiment((0, 1, 4, 10), runs=5, skills=SKILL_MODES, alpha=(0, 0.25, 0.5, 0.75, 1)),
}


def evaluate(
    *,
    guilded_only: bool = False,
    experiment: str | None = None,
    known: int | Sequence[int] | None = None,
    centrality: Names = None,
    game: str = "auto",
    skills: Names = None,
    attributes: Names = None,
    alpha: float | Sequence[float] | None = None,
    threshold: float = 0.0,
    max_rounds: int = MAX_ROUNDS,
    runs: int | None = None,
    seed: int = 0,
    plot: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **ties: Unpack[TieOptions],
) -> pd.DataFrame:
    """Hide all but `known` members of each guild, predict the rest and score that. Stores nothing.

    Returns a row for each combination of `known`, `centrality`, `skills` and `alpha`, with the mean
    of each score over `runs` and, for several runs, its standard deviation. `experiment` chooses
    the paper's combinations: `seeds` (known by centrality) or `alpha` (alpha by known).
    """
    if experiment not in _EXPERIMENTS:
        raise UsageError(f"--experiment must be seeds or alpha, not {experiment!r}.")
    at_least(1, runs, "--runs")
    usual, picture = _EXPERIMENTS[experiment], _plot_path(plot)
    modes, alphas = _as_list(skills, usual.skills), _as_list(alpha, usual.alpha)
    check_skill_options(modes, alpha, attributes)
    games = [Rules(game, *pair, threshold, max_rounds) for pair in product(modes, alphas)]
    games = games or [Rules(game, threshold=threshold, max_rounds=max_rounds)]
    with asking(TieRequest, **ties) as (data, request):
        network = request.network(data, guilded_only=guilded_only)
        inputs = request.inputs(data, network, bool(modes), attributes)
        log_period(period := request.covered(data))
    settings = _as_list(known, usual.known), _as_list(centrality, usual.centrality), games
    trials = plan_trials(inputs, *settings, runs or usual.runs, seed)
    results = run_all("Evaluating predictions", run_trial, trials, jobs=jobs, scheduler=scheduler)
    table = with_period(summarise(results), period)
    if picture:
        from ..report.experiments import plot_experiment

        plot_experiment(table).savefig(picture)
    return table


def evaluate_communities(
    *,
    world: str = "default",
    activities: Names = None,
    start: Moment | None = None,
    end: Moment | None = None,
    by_window: bool = False,
) -> pd.DataFrame:
    """Score the latest detection, by any method, against the roster at each window's end.

    NMI and AMI are over the guilded players who have a tie. Steadiness is the NMI between a window
    and the one before, over the players in both. Returns each activity's means, or each window.
    """
    period = Period.parse(start, end)
    with dataset(world) as data:
        histories, memberships = read_histories(data, activities), data.memberships
    rows = by_activity({name: x.scores(memberships, period) for name, x in histories.items()})
    if not rows["players"].any():
        raise NoDataError(
            f"No detected window from {period} has a player with a guild. "
            "Run `guildgraph load roster`, or change --from and --to."
        )
    if by_window:
        return with_datetimes(rows, "window_start", "window_end")
    means = {name: (name, "mean") for name in ("players", "nmi", "ami", "steadiness")}
    return rows.groupby(["activity", "method"]).agg(windows=("nmi", "count"), **means).reset_index()


def evaluate_network(
    *,
    guilded_only: bool = False,
    plot: str | PathLike[str] | None = None,
    **ties: Unpack[TieOptions],
) -> pd.DataFrame:
    """How many guilds have each size, and how many players each degree, in the game's network."""
    picture = _plot_path(plot)
    with asking(TieRequest, **ties) as (data, request):
        table = distributions(request.network(data, guilded_only=guilded_only))
        log_period(period := request.covered(data))
    if picture:
        from ..report.experiments import plot_network

        plot_network(table).savefig(picture)
    return with_period(table, period)


def _as_list(given: Value | Sequence[Value] | None, usual: Sequence[Value]) -> list[Value]:
    values = [] if given is None else np.atleast_1d(given).tolist()
    return list(dict.fromkeys(values or usual))


def _plot_path(plot: str | PathLike[str] | None) -> Path | None:
    if plot is None:
        return None
    path = Path(plot)
    if path.suffix.lower() not in _PICTURES:
        raise UsageError(f"--plot must end in {', '.join(_PICTURES)}, not {path.name!r}.")
    if not path.parent.is_dir():
        raise UsageError(f"The folder of --plot does not exist: {path.parent}.")
    return path
