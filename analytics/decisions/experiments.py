"""Experiments on clusters of players.

Friends affect each other, so whole communities are assigned (Ugander et al., KDD 2013) and are the
unit of the analysis. Earlier activity takes out most of their differences (Deng et al., WSDM 2013).
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtri, stdtrit
from sklearn.linear_model import PoissonRegressor, Ridge

from ...model.errors import NoDataError
from ...model.time import DAY, WEEK, Period
from ...model.words import counted
from ..communities.options import DetectionOptions
from ..compiled import Flags, Floats, Int64s
from ..network.adjacency import pairs
from .measures import Play

CONTROL, TREATMENT = ARMS = "control", "treatment"

HISTORY = 4 * WEEK
"""How far back earlier activity counts."""

_LEAST_CLUSTERS = 4
_LARGEST_SHARE, _NEVER_DIVIDED = 0.1, 100
"""A larger community is divided. With a few huge clusters, little would be left to chance."""
_DRAWS, _EVEN_DRAWS = 400, 100
_PLAYERS_A_PREDICTOR = 40
_RIDGE = 30
_UNPENALISED = 100
"""A term on this scale hardly feels the ridge."""
_POWER = 0.8
_EFFECTS = ["metric", "effect", "low", "high", CONTROL, TREATMENT]


def clusters(
    play: Play, period: Period, seed: int, max_size: int | None = None
) -> "pd.Series[int]":
    """From zero, for each player who was active or had a friendly tie. One without is alone."""
    active = play.active.during(period)
    max_size = max_size or max(_NEVER_DIVIDED, int(active.sum() * _LARGEST_SHARE))
    community = play.communities(period, DetectionOptions(seed=seed, max_size=max_size))
    community = community[community.notna().to_numpy() | active]
    labels = community.to_numpy(np.int64, na_value=0)
    codes, distinct = pd.factorize(np.where(labels > 0, labels, -np.arange(len(labels))))
    if len(distinct) < _LEAST_CLUSTERS:
        raise NoDataError(
            f"The players form {counted(len(distinct), 'cluster')}, and an experiment needs "
            f"{_LEAST_CLUSTERS} or more. Give --max-size, or a longer period."
        )
    return pd.Series(codes, community.index)


def assign(play: Play, period: Period, cluster: "pd.Series[int]", seed: int) -> pd.DataFrame:
    """Each `player`'s `cluster`, under a number that means nothing, and their `arm`.

    Clusters are paired by size, and a coin divides each pair. Of the evenest of many such draws,
    the one that parts the fewest ties wins. A draw is as good as its opposite, so every cluster's
    chance of treatment stays a half.
    """
    random, codes = np.random.default_rng(seed), cluster.to_numpy()
    sizes = np.bincount(codes)
    totals = play.measures(period).groupby(cluster).sum().to_numpy(float)
    place = np.argsort(np.lexsort((-totals[:, 0], -sizes)))
    coins = random.choice(np.array([-1, 1], np.int8), (_DRAWS, len(sizes)))
    signs = coins[:, place // 2] * (1 - 2 * (place % 2)).astype(np.int8)
    gaps = signs @ (totals / np.maximum(totals.sum(axis=0), 1e-9))
    uneven = (gaps**2).mean(axis=1) + (signs @ sizes / sizes.sum()) ** 2
    signs = signs[np.argsort(uneven, kind="stable")[:_EVEN_DRAWS]]

    entries = codes, play.players.get_indexer(cluster.index)
    members = csr_array((np.ones(len(codes)), entries), shape=(len(sizes), len(play.players)))
    kept_together = np.zeros(len(signs))
    for layer in play.layers_in(period, hostile=False):
        between = members @ layer.graph @ members.T
        kept_together += (signs @ between * signs).sum(axis=1) / max(between.sum(), 1e-9)
    rows = {
        "player": cluster.index,
        "cluster": random.permutation(len(sizes))[codes] + 1,
        "arm": np.where(signs[kept_together.argmax()][codes] > 0, TREATMENT, CONTROL),
    }
    return pd.DataFrame(rows).sort_values(["cluster", "player"], ignore_index=True)


def earlier_activity(play: Play, moment: int) -> pd.DataFrame:
    """The measures of the week before the moment, of its last days, and of the weeks before it."""
    spans = (WEEK, 0), (3 * DAY, 0), (HISTORY, WEEK)
    return pd.concat([play.measures(Period(moment - a, moment - b)) for a, b in spans], axis=1)


def effects(arms: pd.DataFrame, outcomes: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Each outcome's relative effect with its 95% interval, and the arms' adjusted means.

    The other frames are indexed by player. A missing outcome leaves the player out of that metric,
    and a missing row counts as zero.
    """
    ids, cluster = pd.Index(arms["player"]), arms["cluster"].to_numpy()
    amounts = earlier.reindex(ids, fill_value=0).to_numpy(float)
    logs = np.log1p(np.column_stack([amounts, np.bincount(cluster)[cluster]]))
    predictors, treated = np.hstack([logs, logs**2]), (arms["arm"] == TREATMENT).to_numpy(bool)
    rows = []
    for metric, column in outcomes.astype(float).reindex(ids, fill_value=0).items():
        known = column.notna().to_numpy()
        values = column.to_numpy()[known]
        rows.append((metric, *_effect(values, predictors[known], cluster[known], treated[known])))
    return pd.DataFrame(rows, columns=_EFFECTS)


def _effect(values: Floats, predictors: Floats, cluster: Int64s, treated: Flags) -> list[float]:
    """The interval is Fieller's for a ratio. It has no ends if the control's mean may be zero."""
    if min(len(np.unique(cluster[arm])) for arm in (treated, ~treated)) < 2:
        return [np.nan] * 5
    expected, inflation = _expected(np.abs(values), predictors, treated)
    (base, base_variance, one), (mean, variance, other) = (
        _ratio(values[own], expected[own], cluster[own]) for own in (~treated, treated)
    )
    if not base:
        return [np.nan, np.nan, np.nan, base, mean]
    squared = (stdtrit(one + other, 0.975) * inflation) ** 2
    ends = np.full(2, np.nan)
    if (scale := base**2 - squared * base_variance) > 0:
        reach = np.sqrt(squared * (variance * scale + base_variance * mean**2))
        ends = np.sort(((mean * base + np.array([-reach, reach])) / scale - 1) * np.sign(base))
    return [(mean - base) / abs(base), *ends, base, mean]


def _expected(values: Floats, predictors: Floats, treated: Flags) -> tuple[Floats, float]:
    """Each player's value by Poisson regression, as a multiple of the mean.

    The arm is in the fit, so that the predictors take up none of its effect. Where they happen to
    go with the arm the effect is less certain, by the factor that is returned too.
    """
    varied = predictors[:, np.ptp(predictors, axis=0) > 0]
    varied = varied[:, : np.count_nonzero(values) // _PLAYERS_A_PREDICTOR]
    if not (varied.size and values[treated].any() and values[~treated].any()):
        return np.ones(len(values)), 1
    scores = (varied - varied.mean(axis=0)) / varied.std(axis=0)
    model = PoissonRegressor(alpha=_RIDGE / len(values), solver="newton-cholesky")
    terms = np.column_stack([scores, treated * _UNPENALISED])
    weights = model.fit(terms, values / values.mean()).predict(terms)
    explained = Ridge(_RIDGE).fit(scores, treated, weights).predict(scores)
    unexplained = np.average((treated - explained) * treated, weights=weights)
    share = np.average(treated, weights=weights)
    expected = np.exp(scores @ model.coef_[:-1])
    return expected / expected.mean(), share * (1 - share) / unexplained


def _ratio(values: Floats, expected: Floats, cluster: Int64s) -> tuple[float, float, float]:
    """That of the sums, its variance by leaving out each cluster, and its degrees of freedom."""
    codes = pd.factorize(cluster)[0]
    weights, ratio = np.bincount(codes, expected), values.sum() / expected.sum()
    shifts = np.bincount(codes, values - ratio * expected) / (weights.sum() - weights)
    variance = (shifts**2).sum() * (1 - 1 / len(weights))
    return ratio, variance, max(weights.sum() ** 2 / (weights**2).sum() - 1, 0.5)


def smallest_effects(play: Play, arms: pd.DataFrame, moment: int) -> "pd.Series[float]":
    """What a week of test would find four times in five, going by the last week before it."""
    last_week = play.measures(Period(moment - WEEK, moment))
    found = effects(arms, last_week, earlier_activity(play, moment - WEEK)).set_index("metric")
    return ((found["high"] - found["low"]) / 2 * (1 + ndtri(_POWER) / ndtri(0.975))).dropna()


def contact(play: Play, arms: pd.DataFrame, period: Period) -> pd.DataFrame:
    """Of the interactions or minutes among assigned players, the share that `crossed` the arms.

    `unassigned` is the share of all that involved a player without an arm.
    """
    treated = (arms.set_index("player")["arm"] == TREATMENT).astype(float)
    arm, rows = treated.reindex(play.players).to_numpy(), []
    for layer in play.layers_in(period, hostile=False):
        ties = pairs(layer.graph)
        apart = np.abs(arm[ties.source] - arm[ties.target])
        if (assigned := ~np.isnan(apart)).any():
            crossed = np.average(apart[assigned], weights=ties.weight[assigned])
            rows.append((layer.activity, crossed, np.average(~assigned, weights=ties.weight)))
    return pd.DataFrame(rows, columns=["activity", "crossed", "unassigned"])
