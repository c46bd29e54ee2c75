"""From members' chances of leaving to a guild's chance of losing half of them.

Guilds fail too seldom to learn from, but members leave all the time. So a guild's losses are taken
as beta-binomial, with its members' mean chance and the correlation seen between guild-mates. The
odds are then scaled by how many guilds did fail against how many that would have expected.
"""

import numpy as np
from scipy.stats import betabinom

from ..compiled import Flags, Floats
from .questions import LEAVE
from .risk import Answer, RiskModel
from .snapshot import Snapshot

_PRIOR_CORRELATION = 0.2
_PRIOR_FAILURES = 10


def halved(snapshot: Snapshot, until: int) -> Flags:
    return (2 * snapshot.total(LEAVE.outcome(snapshot, until)) >= snapshot.size) & (
        snapshot.size > 0
    )


def mean_chance(answer: Answer) -> Floats:
    return answer.cohort.cases.snapshot.per_guild(np.nan_to_num(answer.by_player))


def failure_chance(learner: RiskModel, answer: Answer) -> Floats:
    earlier = learner.in_sample(answer)
    correlation = _correlation(earlier)
    expected = sum(_half_or_more(then, correlation).sum() for then, _ in earlier)
    failed = sum(halved(then.cohort.cases.snapshot, until).sum() for then, until in earlier)
    scale = (failed + _PRIOR_FAILURES) / (expected + _PRIOR_FAILURES)
    chance = _half_or_more(answer, correlation)
    return np.asarray(scale * chance / (scale * chance + 1 - chance))


def _half_or_more(answer: Answer, correlation: float) -> Floats:
    size, mean = answer.cohort.cases.snapshot.size, mean_chance(answer).clip(1e-6, 1 - 1e-6)
    shape = np.array([mean, 1 - mean]) * (1 / correlation - 1)
    return np.where(size > 0, betabinom.sf(np.ceil(size / 2) - 1, size, *shape), 0)


def _correlation(earlier: list[tuple[Answer, int]]) -> float:
    """Between guild-mates' surprises, by the method of moments, with guilds weighed alike."""
    covariance, variance = _PRIOR_CORRELATION, 1.0
    for then, until in earlier:
        snapshot, mean = then.cohort.cases.snapshot, mean_chance(then)
        surprise = np.nan_to_num(LEAVE.outcome(snapshot, until) - then.by_player)
        size = snapshot.size.clip(min=1)
        covariance += (
            (snapshot.total(surprise) ** 2 - snapshot.total(surprise**2)) / size**2
        ).sum()
        variance += (mean * (1 - mean) * (1 - 1 / size)).sum()
    return float(np.clip(covariance / variance, 0.01, 0.9))
