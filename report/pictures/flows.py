"""Players who went from one guild to another, as ribbons from left to right."""

from functools import partial

import numpy as np
import pandas as pd

from ...model.names import guild_label
from ...model.words import counted
from ..blocks import Link
from .canvas import DARK, LINE, PALETTE, Anchor, Canvas, Picture, Shape, box, ribbon
from .layout import NARROW, WIDE

_FLOWS = {WIDE: 16, NARROW: 10}
_NAMES = {WIDE: 200, NARROW: 124}
_BAR, _GAP, _ALL_RIBBONS, _LARGEST_STEP = 7, 8, 260, 4


def flows_picture(description: str, flows: pd.DataFrame) -> Picture:
    """`flows` has the `players` who went from each `guild` to an `other`."""
    summed = flows.groupby(["guild", "other"], as_index=False)[["players"]].sum()
    largest = summed.sort_values("players", ascending=False, kind="stable")
    return Picture(description, partial(_draw, largest))


def _draw(flows: pd.DataFrame, width: int) -> Canvas:
    drawn = flows.head(_FLOWS[width])
    step = min(_ALL_RIBBONS / drawn["players"].sum(), _LARGEST_STEP)
    keys = {name: key for key, name in enumerate(sorted({*drawn["guild"], *drawn["other"]}))}
    left, right = _NAMES[width], width - _NAMES[width]
    sources, targets = _column(drawn, "guild", step), _column(drawn, "other", step)
    canvas = Canvas(width, max(sources["bottom"].max(), targets["bottom"].max()) + _GAP)
    canvas.label(complex(left, LINE / 2), "From", anchor="end", strong=True)
    canvas.label(complex(right, LINE / 2), "To", anchor="start", strong=True)

    # In the order of both columns, the ribbons of one bar do not cross each other.
    leaving, arriving = sources["top"].to_dict(), targets["top"].to_dict()
    order = np.lexsort((drawn["other"].map(arriving), drawn["guild"].map(leaving)))
    for guild, other, players in drawn.iloc[order].itertuples(index=False):
        start, end = complex(left + _BAR, leaving[guild]), complex(right - _BAR, arriving[other])
        colour = PALETTE[list(leaving).index(guild) % len(PALETTE)]
        tip = f"{counted(players, 'player')} went from {guild_label(guild)} to {guild_label(other)}"
        ends = keys[guild], len(keys) + keys[other]
        path = ribbon(start, end, players * step)
        canvas.add(Shape(path, colour, opacity=0.5, tip=tip, keys=ends))
        leaving[guild] += players * step
        arriving[other] += players * step

    sides: list[tuple[pd.DataFrame, float, float, Anchor, str, int]] = [
        (sources, left, left - 4, "end", "lost", 0),
        (targets, right - _BAR, right + 4, "start", "gained", len(keys)),
    ]
    for column, x, text_x, anchor, verb, first_key in sides:
        for guild, players, top, _ in column.itertuples():
            link, name = Link("guild", guild), guild_label(guild)
            tip = f"{name} {verb} {counted(players, 'player')} here"
            path = box(complex(x, top), complex(_BAR, players * step))
            canvas.add(Shape(path, DARK, tip=tip, link=link, keys=[first_key + keys[guild]]))
            middle = complex(text_x, top + players * step / 2)
            canvas.label(middle, f"{players:,} · {name}", _NAMES[width] - 6, anchor, link=link)
    if len(drawn) < len(flows):
        canvas.omits = (
            f"The {len(drawn)} largest of {len(flows):,} flows are drawn, with "
            f"{drawn['players'].sum():,} of {flows['players'].sum():,} changes of guild."
        )
    return canvas


def _column(flows: pd.DataFrame, end: str, step: float) -> pd.DataFrame:
    """By guild, its `players`, and the `top` of its bar and `bottom` of the room for its name."""
    players = flows.groupby(end, sort=False)["players"].sum()
    room = (players * step).clip(lower=2 * LINE - _GAP / 2) + _GAP
    bottom = LINE + room.cumsum()
    top = bottom - (room + players * step - _GAP) / 2
    return pd.DataFrame({"players": players, "top": top, "bottom": bottom})
