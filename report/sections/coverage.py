"""What data the report rests on, and what is missing from it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...model.time import DAY, HOUR, Period
from ...model.words import counted, duration, moment, percent
from ..drawing import DARK, PALETTE, WIDTH, Canvas, Picture
from ..page import Finding, Section

NAME, TITLE = "coverage", "What the data covers"
LEAST_GAP = HOUR
ROWS = 8

_HEIGHT, _STRIP, _SIDE, _TEXT, _DATES = 130, 6, 30, 11, 12  # pixels, but for the count of dates


def coverage(
    period: Period,
    activities: pd.DataFrame,
    daily_players: "pd.Series[int]",
    recorded: pd.DataFrame,
) -> Section:
    """`daily_players` is by the start of each dated day with a tie.

    `recorded` is empty where the source is a log, which cannot tell an outage from a quiet spell.
    """
    observed = [Period(*stretch) for stretch in recorded.to_numpy().tolist()]
    edges = [period.start, *(edge for x in observed for edge in (x.start, x.end)), period.end]
    gaps = [Period(*gap) for gap in zip(edges[::2], edges[1::2], strict=True)] if observed else []
    long_gaps = sorted((x for x in gaps if x.seconds >= LEAST_GAP), key=lambda x: -x.seconds)
    days = pd.RangeIndex(period.start // DAY * DAY, period.end, DAY)
    content = {
        "activities": activities.to_dict("records"),
        "picture": _draw(daily_players, days, observed) if len(daily_players) else None,
        "peak": daily_players.max(),
        "observed": bool(observed),
        "gaps": long_gaps[:ROWS],
        "gap_count": len(long_gaps),
    }
    findings = []
    if long_gaps:
        unseen = sum(gap.seconds for gap in gaps) / period.seconds
        longest = long_gaps[0]
        findings.append(
            Finding(
                f"{percent(unseen)} of the period was not recorded.",
                f"It has {counted(len(long_gaps), 'gap')} of an hour or more. The longest lasts "
                f"{duration(longest.seconds)}, from {moment(longest.start)}.",
            )
        )
    elif not observed and 0 < len(daily_players) < len(days):
        findings.append(
            Finding(
                f"There is no play on {len(days) - len(daily_players):,} of {len(days):,} days.",
                "Either nobody played together then, or those days were not loaded.",
            )
        )
    return Section(NAME, TITLE, content, findings)


def _draw(players: "pd.Series[int]", days: pd.RangeIndex, observed: Sequence[Period]) -> Picture:
    canvas = Canvas(complex(-_SIDE, -_STRIP - 2 * _TEXT - 4), complex(WIDTH - _SIDE, _HEIGHT))
    day_width = min((WIDTH - 2 * _SIDE) / len(days), 2 * _SIDE)

    def across(time: float) -> float:
        return (time - days.start) / DAY * day_width

    for day, count in zip(players.index, players, strict=True):
        size = complex(0.84 * day_width, _HEIGHT * count / players.max())
        canvas.box(across(day + 0.08 * DAY), size, PALETTE[0])
    for stretch in observed:
        corner = complex(across(stretch.start), -_STRIP - 3)
        canvas.box(corner, complex(across(stretch.end) - corner.real, _STRIP), DARK)
    for day in days[:: int(np.ceil(len(days) / _DATES))]:
        point = complex(across(day + DAY / 2), -_STRIP - _TEXT - 3)
        canvas.label(point, 2 * _SIDE, "", moment(day, "%b"))
    return canvas.picture()
