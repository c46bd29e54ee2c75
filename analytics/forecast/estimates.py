"""Chances with their reasons and their backtest, for players and for whole guilds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...model.tables import table
from ..compiled import Flags, Floats, Int64s
from .backtest import BACKTEST, Resamples, score_chances
from .failure import failure_chance, halved, mean_chance
from .meanings import OF_GUILDS
from .questions import Cases
from .risk import Answer, RiskModel
from .signals import NO_REASON, reasons
from .splits import Validation


@dataclass(frozen=True, slots=True)
class Estimate:
    """An entry for each player or guild. Where the question is not asked, the chance is missing."""

    chance: Floats
    reasons: list[str]
    validation: Validation


def of_players(learner: RiskModel, present: Cases) -> Estimate:
    """The backtest counts the players who were active when each test's forecast was made."""
    answer, replays = learner.answer(present)
    cohort, question = answer.cohort, learner.question
    words = np.full(len(present.cluster), "", object)
    if answer.model is None:
        values = present.rules[question.fallback][cohort.rows]
        words[cohort.rows] = [f"{question.fallback}: {value:.0f}" for value in values]
    else:
        everyone, every_signal = np.arange(len(cohort.rows)), np.arange(len(present.signals))
        words[cohort.rows] = _reasons(answer, answer.model.weights, everyone, every_signal)

    tests = []
    for replay in replays:
        cases, snapshot = replay.cohort.cases, replay.cohort.cases.snapshot
        happened = question.outcome(snapshot, snapshot.end)
        rows = _test_rows(replay.by_player, happened, cases.cluster, cases.rules)
        tests.append(rows[question.asked(snapshot) & snapshot.active])
    validation = _validation(learner, answer, question.name, question.subject, tests)
    return Estimate(answer.by_player, words.tolist(), validation)


def of_guilds(learner: RiskModel, present: Cases) -> Estimate:
    """Each guild's chance of losing half its members, from a model of who leaves."""
    answer, replays = learner.answer(present)
    snapshot = present.snapshot
    mean = mean_chance(answer)
    words = [f"a member's chance of leaving averages {chance:.0%}" for chance in mean]
    if answer.model is not None:
        guilds, a_member = np.unique(snapshot.guild[answer.cohort.rows], return_index=True)
        shared = np.flatnonzero([signal.name in OF_GUILDS for signal in present.signals])
        more = _reasons(answer, answer.model.weights, a_member, shared) if len(shared) else []
        for guild, text in zip(guilds, more, strict=False):
            words[guild] += f"; {text}" if text != NO_REASON else ""

    tests = []
    for replay in replays:
        cases, then = replay.cohort.cases, replay.cohort.cases.snapshot
        rules = {rule: then.per_guild(values) for rule, values in cases.rules.items()}
        rows = _test_rows(
            failure_chance(learner, replay),
            halved(then, then.end),
            np.arange(len(then.size)),
            rules,
        )
        tests.append(rows[then.total(then.active) > 0])
    validation = _validation(learner, answer, "fail", "Losing half the members", tests)
    return Estimate(failure_chance(learner, answer), words, validation)


def _reasons(answer: Answer, weights: Floats, rows: Int64s, columns: Int64s) -> list[str]:
    """What most moved each of these answers up or down, whichever way it went overall."""
    cohort = answer.cohort
    values = cohort.values[np.ix_(rows, columns)]
    shares = values * weights[columns]
    towards = np.where(shares.sum(axis=1) < 0, -1, 1)[:, None]
    signals = [cohort.cases.signals[column][cohort.rows[rows]] for column in columns]
    return reasons(signals, shares * towards, values > 0)


def _test_rows(
    chance: Floats, happened: Flags, cluster: Int64s, rules: dict[str, Floats]
) -> pd.DataFrame:
    return pd.DataFrame({"chance": chance, "happened": happened, "cluster": cluster, **rules})


def _validation(
    learner: RiskModel, answer: Answer, name: str, subject: str, tests: Sequence[pd.DataFrame]
) -> Validation:
    scores = table(BACKTEST)
    if tests and (rows := pd.concat(tests))["happened"].nunique() == 2:
        chance, happened = rows.pop("chance").to_numpy(), rows.pop("happened").to_numpy()
        resamples = Resamples(rows.pop("cluster").to_numpy(), learner.splits.seed)
        rules = {rule: rows[rule].to_numpy() for rule in rows.columns}
        scores = score_chances(name, chance.round(4), rules, happened, resamples)
    fallback = learner.question.fallback if answer.model is None else None
    return learner.splits.validation(subject, fallback, learner.question.events, scores)
