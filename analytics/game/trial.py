"""Scoring predictions on the part of a roster that they were not shown."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import add
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array

from ...model.errors import NoDataError
from ...model.frames import TEXT
from ...model.ties import NONE
from ..compiled import Floats, Int32s
from ..network.adjacency import Adjacency, degrees, reweigh
from ..scores import ami, nmi
from .diffusion import likeliest, pinned
from .inputs import GameInputs
from .prediction import backbone, predict
from .rules import Rules
from .seeds import centrality_scores, choose_seeds

log = logging.getLogger("guildgraph")

SCORES = ("accuracy", "baseline", "vote", "nmi", "ami", "nmi_with_seeds", "calibration_error")

_SETTINGS = ["known", "centrality", "skills", "alpha"]
_BINS = 10


@dataclass(frozen=True, slots=True)
class Trial:
    """All that one run needs, so that it can be sent to another machine."""

    inputs: GameInputs
    known: int
    centrality: str
    seeds: Int32s
    rules: Rules
    seed: int


@dataclass(frozen=True, slots=True)
class TrialResult:
    scores: dict[str, Any]
    """The trial's settings, its counts and its `SCORES`."""
    hidden: pd.DataFrame
    """For each hidden member, the `confidence` and whether the guild was `right`."""


def plan_trials(
    inputs: GameInputs,
    known: Sequence[int],
    centralities: Sequence[str] = ("degree",),
    games: Sequence[Rules] = (Rules(),),
    runs: int = 1,
    seed: int = 0,
) -> list[Trial]:
    graph, trials = backbone(inputs, games[0], seed), []
    for centrality in centralities:
        scores = centrality_scores(graph, centrality, seed)
        for rules, count, run in product(games, known, range(runs)):
            seeds = choose_seeds(inputs.roster, scores, count, seed + run)
            trials.append(Trial(inputs, count, centrality, seeds, rules, seed + run))
    return trials


def run_trial(trial: Trial) -> TrialResult:
    """Score the hidden members who have a tie. One left without a guild is wrong.

    `nmi_with_seeds` is the paper's measure, which also counts the members that were given.
    """
    graph, roster, seeds = trial.inputs.contacts, trial.inputs.roster, trial.seeds
    members = (roster != NONE) & (degrees(graph) > 0)
    hidden = members & (seeds == NONE)
    settings = trial.known, trial.centrality, trial.rules.skills, float(trial.rules.network_share)
    scores: dict[str, Any] = dict(zip(_SETTINGS, settings, strict=True))
    scores |= {"seeds": int((seeds != NONE).sum()), "hidden": int(hidden.sum()), "converged": True}
    scores["method"] = None
    if not hidden.any():
        return TrialResult(scores | dict.fromkeys(SCORES, np.nan), pd.DataFrame())
    found = predict(trial.inputs, seeds, trial.rules, trial.seed)
    right, confidence = (found.guilds == roster)[hidden], found.confidence[hidden]
    scores |= {
        "converged": found.guess.converged,
        "method": found.choice.method,
        "accuracy": float(right.mean()),
        "baseline": float((commonest_among_contacts(graph, seeds) == roster)[hidden].mean()),
        "vote": float((plain_vote(trial.inputs, seeds) == roster)[hidden].mean()),
        "nmi": nmi(roster[hidden], found.guess.groups[hidden]),
        "ami": ami(roster[hidden], found.guess.groups[hidden]),
        "nmi_with_seeds": nmi(roster[members], found.guess.groups[members]),
        "calibration_error": calibration_error(confidence, right),
    }
    return TrialResult(scores, pd.DataFrame({"confidence": confidence, "right": right}))


def summarise(results: Sequence[TrialResult]) -> pd.DataFrame:
    """For each setting, the mean of each score and, over several runs, its standard deviation."""
    rows = pd.DataFrame([result.scores for result in results])
    if not rows["hidden"].any():
        raise NoDataError(
            "No member with a tie is left to hide. Lower --known, or load more of the roster."
        )
    if capped := int((~rows["converged"]).sum()):
        log.warning(
            "%d run(s) hit the cap on rounds before equilibrium. Raise --max-rounds.", capped
        )
    groups = rows.astype({"skills": TEXT, "method": TEXT}).groupby(
        _SETTINGS, sort=False, dropna=False
    )
    table = groups[["seeds", "hidden", "method"]].first().join(groups[list(SCORES)].mean())
    if len(table) < len(rows):
        spread = groups[["accuracy", "nmi", "ami", "nmi_with_seeds"]].std()
        table = table.join(spread.add_suffix("_sd"))
    return table.reset_index()


def commonest_among_contacts(graph: Adjacency, seeds: Int32s) -> Int32s:
    """The guild with most of each player's known contacts. A draw goes to the heavier ties."""
    votes = reweigh(graph, 1 + graph.data / (2 * graph.data.sum()))
    return likeliest(votes @ pinned(seeds), seeds)


def plain_vote(inputs: GameInputs, seeds: Int32s) -> Int32s:
    """The guild whose known members each player met most. A session of n counts 1/(n - 1)."""
    known = pinned(seeds)
    votes = [x @ known for name, x in inputs.discounted.items() if name not in inputs.sessions]
    for attendance in inputs.sessions.values():
        each = diags_array(1 / (attendance.sum(axis=0) - 1).clip(min=1))
        votes.append(attendance @ (each @ (attendance.T @ known)))
    return likeliest(csr_array(reduce(add, votes)), seeds)


def calibration_error(confidence: Floats, right: ArrayLike) -> float:
    """The mean gap between confidence and accuracy, over ten equal ranges of confidence."""
    band = np.minimum((confidence * _BINS).astype(np.int64), _BINS - 1)
    gaps = np.bincount(band, confidence - np.asarray(right))
    return float(np.abs(gaps).sum() / len(confidence))
