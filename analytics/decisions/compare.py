"""The week after a moment beside the week before, against how ordinary weeks differ."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtrit

from ...model.time import DAY, HOUR, Period
from ..compiled import Flags, Floats
from .measures import Play

TOO_FEW, NOT_WATCHED = "too few ordinary weeks", "not watched"

LEAST_WEEKS = 3
"""Ordinary weeks in a row, which make one change less."""

_LEAST_DAYS = 4
"""Of an ordinary week's days, those that must have been watched in both weeks."""
_LEAST_SPREAD = 0.005
_FALSE_ALARM = 0.05
"""The chance that any metric of an ordinary week is called a change."""


def daily_metrics(play: Play, period: Period, at: int) -> pd.DataFrame:
    """All players' totals, by days since `at`. Days that were not watched whole are left out."""
    rows, lost = {}, (play.active.outages(period, at) - at) // DAY
    for number in range(-((at - period.start + HOUR) // DAY), (period.end + HOUR - at) // DAY):
        day = Period(at + number * DAY, at + (number + 1) * DAY)
        if np.sum(lost == number) <= 1 and play.active.during(day).any():
            measures = play.measures(day)
            active = measures.pop("days_active") > 0
            rows[number] = {"active_players": active.sum(), **measures.sum()}
            if "contacts" in measures:
                rows[number]["share_with_contacts"] = (measures["contacts"][active] > 0).mean()
    return pd.DataFrame.from_dict(rows, orient="index", dtype=float)


def compare(daily: pd.DataFrame) -> pd.DataFrame:
    """A row for each metric. Each day is set beside the same day of the week before."""
    days = np.arange(min([*daily.index, -7]), max([*daily.index, 6]) + 1)
    # The second week is not ordinary either: a passing effect would fall back in it.
    first, ordinary = days[7:] // 7 == 0, ~np.isin(days[7:] // 7, [0, 1])
    rows = []
    for metric, column in daily.reindex(days).items():
        pairs = np.stack([column.to_numpy()[:-7], column.to_numpy()[7:]])
        pairs[:, np.isnan(pairs).any(axis=0)] = np.nan
        usual = np.where(ordinary, pairs, np.nan)
        if not (matched := int(np.isfinite(pairs[0, first]).sum())):
            rows.append((metric, *[np.nan] * 5, NOT_WATCHED, 0, 0))
            continue
        low, high, weeks = _ordinary_range(usual, days[7:-6] % 7 == 0, matched, daily.shape[1])
        before, after = np.nanmean(pairs[:, first], axis=1)
        verdict = TOO_FEW if np.isnan(low) else "ordinary"
        if after > before * (1 + high):
            verdict = "above ordinary"
        elif after < before * (1 + low):
            verdict = "below ordinary"
        change = after / before - 1 if before else np.nan
        rows.append((metric, before, after, change, low, high, verdict, weeks, matched))
    columns = "metric before after change low high verdict ordinary_weeks days"
    return pd.DataFrame(rows, columns=columns.split())


def _ordinary_range(
    pairs: Floats, aligned: Flags, days: int, metrics: int
) -> tuple[float, float, int]:
    """A prediction interval for the change over so many days, and the weeks that it rests on.

    A week may start on any day. Such weeks overlap, so they count by the days that they cover.
    Those `aligned` with the week in question may differ more, as when patches have a weekday.
    """
    known = np.isfinite(pairs[0])
    changes = known.sum() / 7
    weeks = int(changes) + 1 if changes >= 1 else 0
    sums = np.nansum(sliding_window_view(pairs, 7, axis=1), axis=2)
    usable = (sliding_window_view(known, 7).sum(axis=1) >= _LEAST_DAYS) & (sums > 0).all(axis=0)
    if weeks < LEAST_WEEKS or usable.sum() < 7:
        return np.nan, np.nan, weeks
    logs = np.log(sums[1, usable] / sums[0, usable])
    by_day = np.diff(pairs[:, known], axis=0).var(ddof=1) / pairs[:, known].mean() ** 2 / 7
    squares = (logs - logs.mean()) ** 2
    by_week = max(squares.mean(), squares[aligned[usable]].sum() / changes)
    variance = max(by_week * changes / (changes - 1), by_day, _LEAST_SPREAD**2) * 7 / days
    reach = stdtrit(changes, 1 - _FALSE_ALARM / 2 / metrics) * np.sqrt(variance * (1 + 1 / changes))
    return np.expm1(logs.mean() - reach), np.expm1(logs.mean() + reach), weeks
