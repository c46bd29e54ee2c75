"""Some players by name: a disc for each of their groups, and lines to their closest contacts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...model.words import counted
from ..blocks import Link
from .canvas import DARK, LIGHT, MID, PALETTE, PAPER, Canvas, Shape, disc, line
from .layout import NARROW, WIDE, fill_disc

_PLAYERS = {WIDE: 70, NARROW: 24}
_GROUPS = {WIDE: 12, NARROW: 4}
_OTHERS = {WIDE: 12, NARROW: 5}
"""Beside any groups."""

_RADIUS, _RIM = 6, 0.55


def draw_members(
    groups: "pd.Series[str]",
    links: Mapping[str, Link],
    ties: pd.DataFrame,
    everyone: int,
    width: int,
) -> Canvas:
    """`groups` names the group of some players, and `ties` has `player`, `contact` and `weight`."""
    strength = ties.groupby("player")["weight"].sum().sort_values(ascending=False, kind="stable")
    group = groups.reindex(strength.index)
    sizes = group.head(_PLAYERS[width]).value_counts().sort_index()
    names = sizes[sizes > 1].sort_values(ascending=False, kind="stable").index[: _GROUPS[width]]
    other = ~group.isin(names)
    group = group[~other | (other.cumsum() <= _OTHERS[width]) | names.empty].head(_PLAYERS[width])
    place = pd.Series(names.get_indexer(pd.Index(group)), group.index)
    place = place.replace(-1, len(names)).sort_values(kind="stable")
    players, counts = place.index, np.bincount(place)

    ends = np.column_stack([players.get_indexer(pd.Index(ties[x])) for x in ("player", "contact")])
    ends = np.unique(np.sort(ends[(ends >= 0).all(axis=1)], axis=1), axis=0)
    between = np.zeros((len(counts), len(counts)))
    np.add.at(between, tuple(place.to_numpy()[ends].T), 1)
    np.fill_diagonal(between, 0)
    radii = np.sqrt(counts) + _RIM
    between += between.T
    canvas, centres, scale = Canvas.for_discs(radii, between, width, gap=1, largest_scale=40)
    offsets = np.concatenate([fill_disc(int(count)) for count in counts])
    points = np.repeat(centres, counts) + scale * offsets

    for name, centre, radius in zip([*names, ""], centres, radii * scale, strict=False):
        if name:
            tip = f"{name}: {counted(int((groups == name).sum()), 'player')}"
            canvas.add(Shape(disc(centre, radius), PAPER, LIGHT, tip=tip, link=links[name]))
        title = name or ("Others" if len(names) else "")
        canvas.label(centre - 1j * (radius + 9), title, width, strong=True, link=links.get(name))
    for a, b in ends.tolist():
        canvas.add(Shape(line(points[a], points[b]), stroke=MID, opacity=0.7, keys=(a, b)))
    for key, (point, player, at) in enumerate(zip(points, players, place, strict=True)):
        colour, link = PALETTE[at] if at < len(names) else DARK, Link("player", player)
        canvas.add(
            Shape(disc(point, _RADIUS), colour, "#fff", 1.5, tip=player, link=link, keys=[key])
        )
        canvas.keep_clear(point, _RADIUS - 2)
    named = [
        canvas.label_beside(points[at], _RADIUS - 1, name, 110, link=Link("player", name))
        for name, at in zip(group.index, players.get_indexer(group.index), strict=True)
    ]

    if len(players) < everyone:
        canvas.omits = f"Of {everyone:,} players, {len(players)} with many ties here are drawn. "
    canvas.omits += "Each has lines to their two closest contacts only."
    canvas.omits += "" if all(named) else " Point at a dot for a name that does not fit."
    return canvas
