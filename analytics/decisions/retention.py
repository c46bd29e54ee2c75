"""How long players stay, by segment.

A player's first week gives their segment and their earlier activity, and only what follows counts
as staying. Days are counted among those on which anyone was active, so an outage makes nobody quit.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtri

from ...model.errors import NoDataError
from ...model.time import DAY, Period
from ...model.words import counted
from ..accounts import account_numbers, with_accounts
from ..compiled import Flags, Floats, Int64s
from .measures import Play

EVERYONE = "all"

_FIRST_WEEK = 7
_SILENCE = 7
"""A player has quit once they are not active for this many days."""
_MOST_SEGMENTS = 12
_MOST_NUMBERS = 5
_LEAST_WEIGHT = 2.5
"""That of five players in a segment and five outside it, all with like activity."""
_Z_95 = ndtri(0.975)


def follow(
    play: Play,
    period: Period,
    segment: Callable[[Period], "pd.Series[Any]"] | None = None,
    accounts: "pd.Series[str] | None" = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each player's days `stayed` of the days `watched`, with their `value` of the segment.

    The second frame has their activity in their first week. A character stays while their account
    plays on.
    """
    seen = play.active.rows
    seen = seen[(seen["last"] >= period.start) & (seen["first"] < period.end)]
    days, day = np.unique(seen["day"].to_numpy(), return_inverse=True)
    if len(days) < _FIRST_WEEK + _SILENCE:
        raise NoDataError(
            f"Retention needs {_FIRST_WEEK + _SILENCE} days of play, and there are only "
            f"{counted(len(days), 'day')}. Run `guildgraph load` with more days first."
        )
    played = np.zeros((len(play.players), len(days)), np.bool_)
    played[seen["player"].to_numpy(), day] = True
    first = np.where(played.any(axis=1), played.argmax(axis=1), -1)
    plays_on = with_accounts(played, account_numbers(play.players, accounts))

    followed, earlier = [], []
    for end in range(_FIRST_WEEK, len(days) - _SILENCE + 1, _FIRST_WEEK):
        new = (first >= end - _FIRST_WEEK) & (first < end)
        week = period.clip(Period(int(days[end - _FIRST_WEEK]), int(days[end - 1]) + DAY))
        playing = sliding_window_view(plays_on[new, end:], _SILENCE, axis=1).any(axis=2)
        stayed = np.logical_and.accumulate(playing, axis=1).sum(axis=1)
        rows = pd.DataFrame({"stayed": stayed, "watched": playing.shape[1]}, play.players[new])
        followed.append(rows.assign(value=segment(week)[new]) if segment else rows)
        idle = played[new, :end][:, ::-1].argmax(axis=1)
        activity = play.measures(week)[new].filter(regex="^(days_active|hours_|sessions_|sent_)")
        earlier.append(activity.assign(idle=idle, arrived=first[new] % _FIRST_WEEK, week=end))
    return pd.concat(followed), pd.concat(earlier)


def segments(values: "pd.Series[Any]") -> "pd.Series[str]":
    """Many numbers become ranges, and the rarest of many texts become one segment."""
    if pd.api.types.is_numeric_dtype(values):
        numbers = values.astype(float)
        ranges = _ranges(numbers) if numbers.nunique() > _MOST_NUMBERS else numbers
        ends = numbers.groupby(ranges).agg(["min", "max"])
        names = [f"{a:.10g}" if a == b else f"{a:.6g} to {b:.6g}" for a, b in ends.to_numpy()]
        labels = ranges.map(dict(zip(ends.index, names, strict=True)))
    else:
        counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        names = sorted(counts.index[:_MOST_SEGMENTS])
        labels = values.where(values.isin(names) | values.isna(), "(other)")
    order = pd.CategoricalDtype(list(dict.fromkeys([*names, "(other)", "(none)"])))
    return labels.astype(object).where(labels.notna(), "(none)").astype(order)


def _ranges(numbers: "pd.Series[float]") -> "pd.Series[float]":
    """Quarters. If the least value fills one, as zero does for spending, the rest are thirds."""
    edges = numbers.quantile([0.25, 0.5, 0.75]).to_numpy()
    if edges[0] == numbers.min():
        edges = np.append(edges[0], numbers[numbers > edges[0]].quantile([1 / 3, 2 / 3]))
    return pd.Series(np.searchsorted(edges, numbers), numbers.index).where(numbers.notna())


def retention(followed: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """A row for each segment and day. Gaps are to all other players."""
    stayed, watched = followed["stayed"].to_numpy(), followed["watched"].to_numpy()
    days = int(watched.max())
    curves = [_curve(stayed, watched, days).assign(segment=EVERYONE)]
    if "value" in followed:
        members = pd.get_dummies(segments(followed["value"]).cat.remove_unused_categories())
        adjusted = _adjusted_gaps(stayed, watched, members.to_numpy(float), _predictors(earlier))
        for (name, column), (gap, reach) in zip(members.items(), adjusted, strict=True):
            own, others = (_curve(stayed[x], watched[x], days) for x in (column, ~column))
            gaps = {"adjusted_gap": gap, "adjusted_low": gap - reach, "adjusted_high": gap + reach}
            raw = own["retained"] - others["retained"]
            curves.append(own.assign(segment=str(name), gap=raw, **gaps))
    columns = "segment day players retained low high gap adjusted_gap adjusted_low adjusted_high"
    return pd.concat(curves).query("players > 0").reindex(columns=columns.split())


def _curve(stayed: Int64s, watched: Int64s, days: int) -> pd.DataFrame:
    """Kaplan and Meier's estimate, with Wilson's interval at the size that Greenwood's implies."""

    def reaching(last: Int64s) -> Int64s:
        return np.asarray(np.bincount(last, minlength=days + 1)[::-1].cumsum()[::-1][1:])

    players, at_risk = reaching(watched), reaching(np.minimum(stayed + 1, watched))
    staying = reaching(stayed)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.cumprod(np.where(at_risk > 0, staying / at_risk, 1))
        size = (1 - share) / share / np.cumsum((at_risk - staying) / (at_risk * staying))
        slack = _Z_95**2 / np.where(np.isfinite(size), size, np.maximum(players, 1))
    reach = np.sqrt(slack * share * (1 - share) + slack**2 / 4)
    low, high = ((share + slack / 2 + x) / (1 + slack) for x in (-reach, reach))
    found = pd.DataFrame({"retained": share, "low": low, "high": high}).clip(0, 1)
    return found[players > 0].reindex(range(days)).assign(day=range(1, days + 1), players=players)


def _predictors(earlier: pd.DataFrame) -> Floats:
    """Counts of days are categories. Amounts count by their logarithm and its square."""
    days = earlier.columns.intersection(["days_active", "idle", "arrived", "week"])
    amounts = np.log1p(earlier.drop(columns=days).to_numpy(float))
    categories = pd.get_dummies(earlier[days].astype("category")).to_numpy(float)
    return np.column_stack([categories, amounts, amounts**2])


def _adjusted_gaps(stayed: Int64s, watched: Int64s, members: Floats, predictors: Floats) -> Floats:
    """By segment, the gap on each day and half its interval, among those watched that long.

    It is the slope of staying on the segment, once earlier activity is taken out of both. So it
    rests on players whose like are found both in the segment and outside it.
    """
    found, since = np.full((members.shape[1], 2, watched.max()), np.nan), 0
    for until in np.unique(watched).tolist():
        known: Flags = watched >= until
        staying = stayed[known, None] > np.arange(since, until)
        both = np.column_stack([members[known], staying])
        slopes, _, rank, _ = np.linalg.lstsq(predictors[known], both, rcond=None)
        inside, outcome = np.hsplit(both - predictors[known] @ slopes, [members.shape[1]])
        spare = 1 - rank / known.sum()
        for segment, own in enumerate(inside.T):
            if (weight := own @ own) >= _LEAST_WEIGHT:
                gap = own @ outcome / weight
                variance = own**2 @ (outcome - np.outer(own, gap)) ** 2 / weight**2 / spare
                found[segment, :, since:until] = gap, _Z_95 * np.sqrt(variance)
        since = until
    return found
