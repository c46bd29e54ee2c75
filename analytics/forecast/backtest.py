"""Scores of past forecasts, with 95% intervals from a bootstrap over clusters of rows."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import rankdata

from ...model.frames import TEXT
from ...model.tables import Shape
from ..compiled import Flags, Floats, Int64s

BACKTEST: Shape = {
    "forecast": TEXT,
    "predictor": TEXT,
    "measure": TEXT,
    "value": "float64",
    "low": "float64",
    "high": "float64",
    "expected": "float64",
    "cases": "int64",
    "events": "int64",
}
"""In a `calibration` row, `expected` is the mean chance given to a fifth of the cases and `value`
is how often it came true."""

MODEL = "forecast"
SIGNAL = "signal "
"""What the name of a baseline starts with if it is one of the model's own signals."""

_RESAMPLES = 200
_BINS = 5

Row = dict[str, Any]
T = TypeVar("T")


class Resamples:
    """The rows as they are, and then drawn again and again in whole clusters."""

    def __init__(self, cluster: Int64s, seed: int) -> None:
        distinct, self._cluster = np.unique(cluster, return_inverse=True)
        even = np.full(len(distinct), 1 / len(distinct))
        draws = np.random.default_rng(seed).multinomial(len(distinct), even, _RESAMPLES)
        self._draws = np.vstack([np.ones(len(distinct)), draws])

    def count(self, flags: Flags, group: Int64s) -> Floats:
        """The flagged rows of each group (columns) in each resample (rows)."""
        shape = (self._draws.shape[1], int(group.max()) + 1)
        return np.asarray(self._draws @ csr_array((flags * 1.0, (self._cluster, group)), shape))

    def share(self, flags: Flags, among: Flags | None = None) -> Floats:
        among = np.ones(len(flags), np.bool_) if among is None else among
        whole = np.zeros(len(flags), np.int64)
        with np.errstate(invalid="ignore"):
            return (self.count(flags & among, whole) / self.count(among, whole))[:, 0]


def ranking_scores(scores: Floats, happened: Flags, resamples: Resamples) -> tuple[Floats, Floats]:
    """The AUC and the average precision in each resample."""
    _, level = np.unique(-scores, return_inverse=True)
    hits, misses = resamples.count(happened, level), resamples.count(~happened, level)
    found, wasted = hits.cumsum(axis=1), misses.cumsum(axis=1)
    with np.errstate(invalid="ignore"):
        auc = (misses * (found - hits / 2)).sum(axis=1) / (found[:, -1] * wasted[:, -1])
        precision = (hits * found / np.maximum(found + wasted, 1)).sum(axis=1) / found[:, -1]
    return auc, precision


def score_chances(
    name: str, chance: Floats, rules: Mapping[str, Floats], happened: Flags, resamples: Resamples
) -> pd.DataFrame:
    """A forecast's chances beside plain rules, each rule read in the direction that suits it."""

    def lean(values: Floats) -> float:
        """It is proportional to the AUC less a half."""
        return float(rankdata(values)[happened].mean() - (len(values) + 1) / 2)

    scores = {MODEL: ranking_scores(chance, happened, resamples)}
    for rule, values in _with_best_signal(rules, lambda values: abs(lean(values))).items():
        scores[rule] = ranking_scores(values if lean(values) >= 0 else -values, happened, resamples)
    rows = [
        *_compare("auc", {predictor: auc for predictor, (auc, _) in scores.items()}),
        *(_row(predictor, "average precision", each) for predictor, (_, each) in scores.items()),
    ]
    return _frame(name, rows, happened, _calibration(chance, happened, resamples))


def score_ranks(
    name: str, places: Mapping[str, Int64s], chance: Floats, resamples: Resamples
) -> pd.DataFrame:
    """`places` are where each predictor put the right answer, and `chance` is that of the best."""
    rows: list[Row] = []
    places = _with_best_signal(places, lambda place: float((place < 3).mean()))
    for top in (3, 1):
        hits = {predictor: resamples.share(place < top) for predictor, place in places.items()}
        rows += _compare(f"top {top}", hits)
    moved = np.ones(len(chance), np.bool_)
    return _frame(name, rows, moved, _calibration(chance, places[MODEL] == 0, resamples))


def in_a_sentence(scores: pd.DataFrame) -> str:
    """The first measure in a sentence."""
    measure = scores["measure"].iloc[0]
    rows = scores[scores["measure"] == measure]
    ours, rules = rows.iloc[0], rows.iloc[1:]
    best = rules.iloc[int(rules["value"].argmax())]
    rival = best["predictor"].replace("_", " ")
    fifths, counts = scores[scores["measure"] == "calibration"], ""
    if measure == "auc":
        counts = f" It had expected {(fifths['expected'] * fifths['cases']).sum():,.0f} events."
        spell, claim = "{:.2f}".format, "an AUC of {}"
        basis = f"{ours['events']:,} events in {ours['cases']:,} cases"
    else:
        spell, claim = "{:.0%}".format, "the right guild in its top three for {}"
        basis = f"{ours['cases']:,} moves"
    return (
        f"In its backtest on {basis} it had {claim.format(spell(ours['value']))} "
        f"(95% interval {spell(ours['low'])} to {spell(ours['high'])}), against "
        f"{spell(best['value'])} for the best baseline, {rival}.{counts}"
    )


def _with_best_signal(predictors: Mapping[str, T], score: Callable[[T], float]) -> dict[str, T]:
    """Of the signals, only the one that did best on these very cases, which flatters it."""
    signals = [name for name in predictors if name.startswith(SIGNAL)]
    best = max(signals, key=lambda name: score(predictors[name]), default=None)
    return {name: x for name, x in predictors.items() if name == best or name not in signals}


def _compare(measure: str, scores: Mapping[str, Floats]) -> Iterator[Row]:
    for predictor, values in scores.items():
        yield _row(predictor, measure, values)
    rules = (values for predictor, values in scores.items() if predictor != MODEL)
    best = max(rules, key=lambda values: float(values[0]))
    yield _row(MODEL, f"{measure} gain", scores[MODEL] - best)


def _calibration(chance: Floats, happened: Flags, resamples: Resamples) -> Iterator[Row]:
    fifth = np.argsort(np.argsort(chance, kind="stable")) * _BINS // len(chance)
    for rows in (fifth == each for each in np.unique(fifth)):
        yield _row(MODEL, "calibration", resamples.share(happened, among=rows)) | {
            "expected": chance[rows].mean(),
            "cases": rows.sum(),
            "events": happened[rows].sum(),
        }


def _row(predictor: str, measure: str, values: Floats) -> Row:
    low, high = np.nanquantile(values, [0.025, 0.975])
    return {
        "predictor": predictor,
        "measure": measure,
        "value": values[0],
        "low": low,
        "high": high,
    }


def _frame(name: str, rows: list[Row], happened: Flags, calibration: Iterator[Row]) -> pd.DataFrame:
    shared = {"forecast": name, "cases": len(happened), "events": happened.sum()}
    frame = pd.DataFrame([shared | row for row in (*rows, *calibration)], columns=list(BACKTEST))
    return frame.astype(BACKTEST).round(4)
