"""Chances with their reasons and their backtest, for players and for whole guilds.

Guilds fail too seldom to learn from, but members leave all the time. So a guild's losses are taken
as beta-binomial, with its members' mean chance and the correlation seen between guild-mates. The
odds are then scaled by how many guilds did fail against how many earlier forecasts expected.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import betabinom

from ...model.tables import table
from ...model.time import WEEK, Period
from ...model.words import counted, duration, percent
from ..compiled import Flags, Floats, Int64s
from .backtest import BACKTEST, SIGNAL, Resamples, score_chances
from .meanings import OF_GUILDS
from .models import fit_shift
from .questions import LEAVE, QUIT, Cases
from .risk import Answer, RiskModel
from .signals import NO_REASON, reasons
from .snapshot import Snapshot
from .splits import Validation

_PRIOR_CORRELATION = 0.2
_PRIOR_FAILURES = 5


@dataclass(frozen=True, slots=True)
class Estimate:
    """An entry for each player or guild. Where the question is not asked, the chance is missing."""

    chance: Floats
    reasons: list[str]
    validation: Validation


def of_players(risk: RiskModel, present: Cases) -> Estimate:
    """The backtest counts the players who were active when each test's forecast was made."""
    answer, replays = risk.answer(present)
    cohort, question = answer.cohort, risk.question
    words = np.full(len(present.cluster), "", object)
    if answer.model is None:
        values = present.rules[question.fallback][cohort.rows]
        words[cohort.rows] = [f"{question.fallback}: {value:.0f}" for value in values]
    else:
        everyone, every_signal = np.arange(len(cohort.rows)), np.arange(len(present.signals))
        words[cohort.rows] = _reasons(answer, answer.model.weights, everyone, every_signal)

    tests = []
    for replay in replays:
        cases, snapshot = replay.cohort.cases, replay.cohort.snapshot
        happened = question.outcome(snapshot, snapshot.end)
        rows = pd.DataFrame(_baselines(cases)).assign(chance=replay.by_player, happened=happened)
        rows["cluster"] = cases.cluster
        tests.append(rows[question.asked(snapshot) & snapshot.active])
    validation = _validation(risk, answer, question.name, question.subject, tests)
    if question is QUIT:
        validation = replace(validation, summary=validation.summary + _returns(risk))
    return Estimate(answer.by_player, words.tolist(), validation)


def of_guilds(risk: RiskModel, present: Cases) -> tuple[Estimate, Floats]:
    """Each guild's chance of losing half its members, and the loss to expect."""
    answer, replays = risk.answer(present)
    snapshot = present.snapshot
    expected = _mean_chance(answer) * snapshot.size
    losses = zip(expected, snapshot.size, strict=True)
    words = [f"expected to lose {lost:.1f} of {size:.0f} members" for lost, size in losses]
    if answer.model is not None:
        guilds, a_member = np.unique(snapshot.guild[answer.cohort.rows], return_index=True)
        shared = np.flatnonzero([signal.name in OF_GUILDS for signal in present.signals])
        more = _reasons(answer, answer.model.weights, a_member, shared) if len(shared) else []
        for guild, text in zip(guilds, more, strict=False):
            words[guild] += f"; {text}" if text != NO_REASON else ""

    tests = []
    for replay in replays:
        cases, then = replay.cohort.cases, replay.cohort.snapshot
        rules = {rule: then.per_guild(values) for rule, values in _baselines(cases).items()}
        chance, happened = _failure_chance(risk, replay), halved(then, then.end)
        rows = pd.DataFrame(rules).assign(chance=chance, happened=happened)
        rows["cluster"] = rows.index
        tests.append(rows[then.total(then.active) > 0])
    validation = _validation(risk, answer, "fail", "Losing half the members", tests)
    return Estimate(_failure_chance(risk, answer), words, validation), expected


def _baselines(cases: Cases) -> dict[str, Floats]:
    return cases.rules | {SIGNAL + signal.column: signal.values for signal in cases.signals}


def _returns(risk: RiskModel) -> str:
    """How many came back of those who were absent earliest, and so had longest to do so."""
    timeline = risk.splits.timeline
    for cohort in risk.cohorts:
        then = cohort.snapshot
        absent, since = cohort.rows[cohort.outcome(then.end)], Period(then.end, timeline.moment)
        judged = timeline.has_seen_through(then.origin) and timeline.has_seen_through(then.end)
        if judged and len(absent) and timeline.watched(then.week) >= WEEK / 2:
            back = timeline.account_seen_in(Period(then.origin, since.end))[absent].mean()
            return (
                f" Absence is not always for good: of {counted(len(absent), 'player')} who were "
                f"absent for as long, {percent(back)} came back within {duration(since.seconds)}."
            )
    return ""


def _reasons(answer: Answer, weights: Floats, rows: Int64s, columns: Int64s) -> list[str]:
    """What most moved each of these answers up or down, whichever way it went overall."""
    cohort = answer.cohort
    values = cohort.values[np.ix_(rows, columns)]
    shares = values * weights[columns]
    towards = np.where(shares.sum(axis=1) < 0, -1, 1)[:, None]
    signals = [cohort.cases.signals[column][cohort.rows[rows]] for column in columns]
    ways = np.where(towards[:, 0] > 0, "raises: ", "lowers: ").tolist()
    return reasons(signals, shares * towards, values > 0, ways)


def _validation(
    risk: RiskModel, answer: Answer, name: str, subject: str, tests: Sequence[pd.DataFrame]
) -> Validation:
    scores = table(BACKTEST)
    if tests and (rows := pd.concat(tests))["happened"].nunique() == 2:
        chance, happened = rows.pop("chance").to_numpy(), rows.pop("happened").to_numpy()
        resamples = Resamples(rows.pop("cluster").to_numpy(), risk.splits.seed)
        rules = {rule: rows[rule].to_numpy() for rule in rows.columns}
        scores = score_chances(name, chance.round(4), rules, happened, resamples)
    fallback = risk.question.fallback if answer.model is None else None
    return risk.splits.validation(subject, fallback, risk.question.events, scores)


def halved(snapshot: Snapshot, until: int) -> Flags:
    lost = snapshot.total(LEAVE.outcome(snapshot, until))
    return (2 * lost >= snapshot.size) & (lost > 0)


def _mean_chance(answer: Answer) -> Floats:
    return answer.cohort.snapshot.per_guild(np.nan_to_num(answer.by_player))


def _failure_chance(risk: RiskModel, answer: Answer) -> Floats:
    moment = answer.cohort.origin
    earlier = [(x, min(x.cohort.snapshot.end, moment)) for x in risk.earlier(answer)]
    correlation = _correlation(earlier)
    seen = []
    for then, until in earlier:
        several = then.cohort.snapshot.size > 1
        chance, failed = _half_or_more(then, correlation), halved(then.cohort.snapshot, until)
        seen.append((chance[several], failed[several], risk.weight(then.cohort, moment)))
    chance = _half_or_more(answer, correlation)
    shifted = expit(logit(chance) + fit_shift(seen, _PRIOR_FAILURES))
    # A guild of one fails exactly when its member leaves, so the two chances must agree.
    return np.where(answer.cohort.snapshot.size == 1, chance, shifted)


def _half_or_more(answer: Answer, correlation: float) -> Floats:
    size, mean = answer.cohort.snapshot.size, _mean_chance(answer).clip(1e-6, 1 - 1e-6)
    shape = np.array([mean, 1 - mean]) * (1 / correlation - 1)
    return np.where(size > 0, betabinom.sf(np.ceil(size / 2) - 1, size, *shape), 0)


def _correlation(earlier: list[tuple[Answer, int]]) -> float:
    """Between guild-mates' surprises, by the method of moments, with guilds weighed alike."""
    covariance, variance = _PRIOR_CORRELATION, 1.0
    for then, until in earlier:
        snapshot, mean = then.cohort.snapshot, _mean_chance(then)
        surprise = np.nan_to_num(LEAVE.outcome(snapshot, until) - then.by_player)
        size = snapshot.size.clip(min=1)
        between_mates = snapshot.total(surprise) ** 2 - snapshot.total(surprise**2)
        covariance += (between_mates / size**2).sum()
        variance += (mean * (1 - mean) * (1 - 1 / size)).sum()
    return float(np.clip(covariance / variance, 0.01, 0.9))
