"""Estimates with their intervals: curves through time, or else a line for each row."""

from functools import partial

import numpy as np
import pandas as pd

from ...model.words import number, percent
from ..tables import Table
from .canvas import LIGHT, LINE, MID, PALETTE, Canvas, Picture, Shape, disc, line

_CURVES, _ROWS, _HEIGHT, _LEFT = 6, 40, 200, 48


def intervals_picture(table: Table) -> Picture | None:
    """The estimate is the column before `low`. Columns of words name the rows or curves."""
    rows, names = table.rows.dropna(subset=["low", "high"]), table.rows.columns.tolist()
    if rows.empty:
        return None
    value = names[names.index("low") - 1]
    step = next((x for x in ("day", "week") if x in rows), None)
    words = [x for x in names[: names.index(value)] if table.columns[x].style == "name"]
    rows = rows.assign(value=rows[value], name=[", ".join(map(str, x)) for x in rows[words].values])
    is_share, title = table.columns[value].kind == "percent", table.columns[value].heading
    if step is None:
        return Picture(f"{title}, with its interval", partial(_rows, rows, is_share))
    colours = dict(zip(rows["name"].unique()[:_CURVES], PALETTE, strict=False))
    draw = partial(_curves, rows, step, colours, is_share)
    return Picture(f"{title} by {step}, with intervals", draw, colours)


def _format_value(value: float, is_share: bool) -> str:
    return percent(value) if is_share else number(value, 2)


def _rows(rows: pd.DataFrame, is_share: bool, width: int) -> Canvas:
    drawn, step = rows.head(_ROWS), 3 * LINE
    least, most = min(*drawn["low"], *drawn["value"], 0), max(*drawn["high"], *drawn["value"], 0)
    # One very wide interval would flatten the rest, so it runs off the edge.
    most = min(most, max(*drawn["value"], 0) + 2 * (drawn["high"] - drawn["low"]).median())
    canvas = Canvas(width, step * len(drawn) + LINE)

    def across(value: float) -> float:
        return float(np.interp(value, [least, most], [8, width - 8]))

    canvas.add(Shape(line(across(0), across(0) + 1j * step * len(drawn)), stroke=MID))
    canvas.label(complex(across(0), canvas.height - LINE / 2), "0")
    for place, row in enumerate(drawn.to_dict("records")):
        y, value, low, high = 1j * step * (place + 0.8), row["value"], row["low"], row["high"]
        spelled = (_format_value(x, is_share) for x in (value, low, high))
        tip = "{}: {} ({} to {})".format(row["name"], *spelled)
        canvas.add(Shape(line(across(low) + y, across(high) + y), stroke=MID, width=4))
        canvas.add(Shape(disc(across(value) + y, 5), PALETTE[0], tip=tip))
        canvas.label(y - 1j * LINE, tip, width, "start", rise=1)
    if len(drawn) < len(rows):
        canvas.omits = f"The first {len(drawn)} of {len(rows):,} are drawn."
    return canvas


def _curves(
    rows: pd.DataFrame, step: str, colours: dict[str, str], is_share: bool, width: int
) -> Canvas:
    canvas = Canvas(width, _HEIGHT + 2 * LINE + 8)
    steps, peak = [rows[step].min(), rows[step].max()], rows["high"].max()

    def points(own: pd.DataFrame, column: str) -> list[complex]:
        x = np.interp(own[step].astype(float), steps, [_LEFT, width - 24])
        y = np.interp(own[column], [0, peak], [_HEIGHT + 8, 8])
        return list(np.asarray(x + 1j * y))

    for value, y in ((peak, 8j), (peak / 2, 8j + _HEIGHT * 0.5j), (0, 8j + _HEIGHT * 1j)):
        canvas.add(Shape(line(_LEFT + y, width + y), stroke=LIGHT))
        canvas.label(_LEFT - 6 + y, _format_value(value, is_share), anchor="end")
    for at, point in zip(rows[step], points(rows, "value"), strict=True):
        canvas.label(complex(point.real, _HEIGHT + 8 + LINE), f"\N{EM SPACE}{step} {at}")
    for name, colour in colours.items():
        own = rows[rows["name"] == name]
        band = line(*points(own, "low"), *points(own, "high")[::-1])
        canvas.add(Shape(band, colour, opacity=0.18))
        canvas.add(Shape(line(*points(own, "value")), stroke=colour, width=2.5, tip=name))
    if len(colours) < (curves := rows["name"].nunique()):
        canvas.omits = f"The first {len(colours)} of {curves:,} curves are drawn."
    return canvas
