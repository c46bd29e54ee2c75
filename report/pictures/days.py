"""A bar for each day."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...model.time import DAY, Period
from ...model.words import counted, moment
from .canvas import DARK, LIGHT, LINE, PALETTE, Canvas, Shape, box, line

_HEIGHT, _STRIP, _LEFT, _WIDEST = 130, 5, 56, 44
_MOST_DAYS = 366


def draw_days(
    counts: "pd.Series[int]", noun: str, observed: Sequence[Period], width: int
) -> Canvas:
    """`counts` is by the start of each day, in order. A strip below marks what was `observed`."""
    end = int(counts.index[-1]) + DAY
    drawn = counts[counts.index >= end - _MOST_DAYS * DAY]
    days = Period(int(drawn.index[0]), end)
    step, peak = min((width - _LEFT) * DAY / days.seconds, _WIDEST), max(int(drawn.max()), 1)
    base = LINE / 2 + _HEIGHT
    canvas = Canvas(width, base + _STRIP + LINE + 10)

    def across(time: float) -> float:
        return _LEFT + (time - days.start) / DAY * step

    for value, y in ((peak, base - _HEIGHT), (0, base)):
        canvas.add(Shape(line(complex(_LEFT, y), complex(across(end), y)), stroke=LIGHT))
        canvas.label(complex(_LEFT - 6, y), f"{value:,}", anchor="end")
    for day, count in zip(drawn.index, drawn, strict=True):
        size = complex(0.84 * step, -_HEIGHT * count / peak)
        path = box(complex(across(day + 0.08 * DAY), base), size)
        canvas.add(Shape(path, PALETTE[0], tip=f"{moment(day)}: {counted(count, noun)}"))
    for stretch in (each.clip(days) for each in observed):
        corner = complex(across(stretch.start), base + 3)
        canvas.add(Shape(box(corner, complex(across(stretch.end) - corner.real, _STRIP)), DARK))
    for day in range(days.start, end, DAY * int(np.ceil(64 / step))):
        canvas.label(complex(across(day + DAY / 2), base + _STRIP + LINE), moment(day, "%b"))
    if len(drawn) < len(counts):
        canvas.omits = f"Days before {moment(days.start)} are left out."
    return canvas
