"""Scoring predictions and detected communities against the roster."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from ..analytics.game.graphs import degrees
from ..analytics.game.kernel import NONE
from ..analytics.game.layers import union
from ..analytics.game.play import MAX_ROUNDS
from ..analytics.game.prediction import backbone
from ..analytics.game.rules import ALPHA, SKILL_MODES, Rules
from ..analytics.game.seeds import CENTRALITIES, choose_seeds, standing
from ..analytics.game.trial import SCORES, Trial, score
from ..analytics.scores import ami, nmi
from ..model import progress
from ..model.errors import NoDataError, UsageError
from ..model.tables import with_datetimes
from ..model.time import Moment, Period
from ._internal.evidence import Activities, Evidence, check_skill_options
from ._internal.parallel import run_all
from ._internal.world import History, reading

log = logging.getLogger("guildgraph")

Value = TypeVar("Value", str, int, float)

_SETTINGS = ["known", "centrality", "skills", "alpha"]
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
    world: str = "default",
    activities: Activities = None,
    start: Moment | None = None,
    end: Moment | None = None,
    min_messages: float = 0,
    guilded_only: bool = False,
    experiment: str | None = None,
    known: int | Sequence[int] | None = None,
    centrality: str | Sequence[str] | None = None,
    game: str = "weighted",
    skills: str | Sequence[str] | None = None,
    attributes: str | Sequence[str] | None = None,
    alpha: float | Sequence[float] | None = None,
    threshold: float = 0.0,
    max_rounds: int = MAX_ROUNDS,
    runs: int | None = None,
    seed: int = 0,
    plot: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Hide all but `known` members of each guild, predict the rest and score that. Stores nothing.

    Returns a row for each combination of `known`, `centrality`, `skills` and `alpha`, with the mean
    of each score over `runs` and, for several runs, its standard deviation. `experiment` chooses
    the paper's combinations: `seeds` (known by centrality) or `alpha` (alpha by known).
    """
    if experiment not in _EXPERIMENTS:
        raise UsageError(f"--experiment must be seeds or alpha, not {experiment!r}.")
    if runs is not None and runs < 1:
        raise UsageError(f"--runs must be 1 or more, not {runs}.")
    usual, picture = _EXPERIMENTS[experiment], _picture(plot)
    modes, alphas = _several(skills, usual.skills), _several(alpha, usual.alpha)
    check_skill_options(modes, alpha, attributes)
    games = [Rules(game, *pair, threshold, max_rounds) for pair in product(modes, alphas)]
    games = games or [Rules(game, threshold=threshold, max_rounds=max_rounds)]
    period = Period.parse(start, end)
    with reading(world) as source:
        evidence = Evidence.read(source, activities, period, min_messages, guilded_only)
        levels = evidence.skills(source, attributes) if modes else None

    settings, trials = [], []
    with progress.task("Evaluating predictions"):
        graph = backbone(evidence.layers, games[0], seed)
        for measure in _several(centrality, usual.centrality):
            scores = standing(graph, measure, seed)
            for rules, count, run in product(
                games, _several(known, usual.known), range(runs or usual.runs)
            ):
                seeds = choose_seeds(evidence.roster, scores, count, seed + run)
                settings.append((count, measure, rules.skills, float(rules.network_share)))
                trials.append(
                    Trial(evidence.layers, levels, evidence.roster, seeds, rules, seed + run)
                )
        results = pd.DataFrame(run_all(score, trials, jobs=jobs, scheduler=scheduler))
    table = _summarise(pd.DataFrame(settings, columns=_SETTINGS).join(results))
    if picture:
        from ..report.experiments import plot_experiment

        plot_experiment(table).savefig(picture)
    return table


def evaluate_communities(
    *,
    world: str = "default",
    activities: str | Sequence[str] | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
    by_window: bool = False,
) -> pd.DataFrame:
    """Score the latest detection, by any method, against the roster at each window's end.

    NMI and AMI are over the guilded players who have a tie. Steadiness is the NMI between a window
    and the one before, over the players in both. Returns each activity's means, or each window.
    """
    period = Period.parse(start, end)
    with reading(world) as source:
        chosen = source.choose(activities)
        if not activities:
            chosen = [activity for activity in chosen if source.run(activity)] or chosen
        histories = {activity.name: source.history(activity) for activity in chosen}
        memberships = source.memberships()
    parts = {name: _score_windows(each, memberships, period) for name, each in histories.items()}
    rows = pd.concat(parts, names=["activity"]).reset_index(level="activity")
    if not rows["players"].any():
        raise NoDataError(
            f"No detected window from {period} has a player with a guild. "
            "Run `guildgraph load roster`, or change --from and --to."
        )
    if by_window:
        return with_datetimes(rows.reset_index(drop=True), "window_start", "window_end")
    means = {name: (name, "mean") for name in ("players", "nmi", "ami", "steadiness")}
    by_activity = rows.groupby(["activity", "method"])
    return by_activity.agg(windows=("nmi", "count"), **means).reset_index()


def evaluate_network(
    *,
    world: str = "default",
    activities: Activities = None,
    start: Moment | None = None,
    end: Moment | None = None,
    min_messages: float = 0,
    guilded_only: bool = False,
    plot: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """How many guilds have each size, and how many players each degree, in the game's network."""
    period, picture = Period.parse(start, end), _picture(plot)
    with reading(world) as source:
        evidence = Evidence.read(source, activities, period, min_messages, guilded_only)
    degree = degrees(union(evidence.layers))
    values = {
        "guild_size": np.bincount(evidence.roster[evidence.roster != NONE]),
        "degree": degree[degree > 0],
    }
    counts = {name: pd.Series(each).value_counts().sort_index() for name, each in values.items()}
    table = pd.concat(counts, names=["measure", "value"]).reset_index(name="count")
    if picture:
        from ..report.experiments import plot_network

        plot_network(table).savefig(picture)
    return table


def _several(given: Value | Sequence[Value] | None, usual: Sequence[Value]) -> list[Value]:
    values = [] if given is None else np.atleast_1d(given).tolist()
    return list(dict.fromkeys(values or usual))


def _picture(plot: str | PathLike[str] | None) -> Path | None:
    if plot is None:
        return None
    path = Path(plot)
    if path.suffix.lower() not in _PICTURES:
        raise UsageError(f"--plot must end in {', '.join(_PICTURES)}, not {path.name!r}.")
    if not path.parent.is_dir():
        raise UsageError(f"The folder of --plot does not exist: {path.parent}.")
    return path


def _summarise(results: pd.DataFrame) -> pd.DataFrame:
    if not results["hidden"].any():
        raise NoDataError(
            "No member with a tie is left to hide. Lower --known, or load more of the roster."
        )
    if capped := int((~results["converged"]).sum()):
        log.warning(
            "%d run(s) hit the cap on rounds before equilibrium. Raise --max-rounds.", capped
        )
    groups = results.astype({"skills": "str"}).groupby(_SETTINGS, sort=False, dropna=False)
    table = groups[["seeds", "hidden"]].first().join(groups[list(SCORES)].mean())
    if len(table) < len(results):
        spread = groups[["accuracy", "nmi", "ami", "nmi_with_seeds"]].std()
        table = table.join(spread.add_suffix("_sd"))
    return table.reset_index()


def _score_windows(history: History, memberships: pd.DataFrame, period: Period) -> pd.DataFrame:
    windows = history.windows
    windows = windows[(windows["start"] >= period.start) & (windows["end"] <= period.end)]
    rows, before = [], pd.Series(dtype="int64")
    for start, end in zip(windows["start"], windows["end"], strict=True):
        labels = history.labels(end)
        held = memberships[(memberships["start"] < end) & (end <= memberships["end"])]
        guilds, found = held.set_index("player")["guild"].align(labels, join="inner")
        fit = (nmi(guilds, found), ami(guilds, found)) if len(found) else (np.nan, np.nan)
        old, new = before.align(labels, join="inner")
        steadiness = nmi(old, new) if len(new) else np.nan
        rows.append((history.run.options.method, start, end, len(found), *fit, steadiness))
        before = labels
    columns = ["method", "window_start", "window_end", "players", "nmi", "ami", "steadiness"]
    return pd.DataFrame(rows, columns=columns)
