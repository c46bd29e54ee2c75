"""The map of wars, farming and partnerships."""

from functools import partial

import numpy as np
import pandas as pd

from ...model.headlines import headline
from ...model.names import guild_label, with_guild_labels
from ...model.words import counted
from ..blocks import Link
from .canvas import DARK, PALETTE, Canvas, Picture, Shape, disc, line
from .layout import NARROW, WIDE

_RELATIONS = {WIDE: 36, NARROW: 12}
_COLOURS = {"war": PALETTE[3], "farming": PALETTE[1], "partners": PALETTE[0]}
_LEGEND = {"war": "at war", "farming": "farms the guild at the arrow", "partners": "partners"}
_RADIUS = 8


def relations_picture(description: str, relations: pd.DataFrame) -> Picture:
    """`relations` are in order, the clearest first."""
    legend = {_LEGEND[x]: _COLOURS[x] for x in _COLOURS if x in set(relations["relation"])}
    return Picture(description, partial(_draw, relations), legend)


def _draw(relations: pd.DataFrame, width: int) -> Canvas:
    drawn = relations.head(_RELATIONS[width])
    counts = pd.concat([drawn["guild"], drawn["other"]]).value_counts(sort=False)
    guilds = counts.sort_values(ascending=False, kind="stable").index
    one, other = (guilds.get_indexer(pd.Index(drawn[end])) for end in ("guild", "other"))
    ties = np.zeros((len(guilds), len(guilds)))
    ties[one, other] = ties[other, one] = 1
    radii = np.ones(len(guilds))
    canvas, centres, _ = Canvas.for_discs(radii, ties, width, gap=0.2, largest_scale=70, extent=0.4)

    arrowheads = []
    for a, b, row in zip(one.tolist(), other.tolist(), drawn.to_dict("records"), strict=True):
        path, way = line(centres[a], centres[b]), np.sign(centres[b] - centres[a])
        if row["relation"] == "farming":
            point = centres[b] - way * (_RADIUS + 3)
            path = line(centres[a], point - 12 * way)
            arrowheads.append(line(point - way * (15 + 8j), point, point - way * (15 - 8j)) + "z")
            canvas.keep_clear(point - 8 * way, 7)
        tip = headline(row["relation"], row["guild"], row["other"])
        tip = with_guild_labels(tip, (row["guild"], row["other"]))
        tip += f": {counted(row['pairs'], 'pair')} of players"
        pixels = 2 + 4 * (row["pairs"] / drawn["pairs"].max()) ** 0.5
        colour = _COLOURS[row["relation"]]
        canvas.add(Shape(path, stroke=colour, width=pixels, opacity=0.8, tip=tip, keys=(a, b)))
    for key, (centre, guild) in enumerate(zip(centres, guilds, strict=True)):
        link, name = Link("guild", guild), guild_label(guild)
        canvas.add(Shape(disc(centre, _RADIUS), DARK, "#fff", 2, tip=name, link=link, keys=[key]))
        canvas.keep_clear(centre, _RADIUS)
    for path in arrowheads:
        canvas.add(Shape(path, _COLOURS["farming"], "#fff"))
    for centre, guild in zip(centres, guilds, strict=True):
        name, link = guild_label(guild), Link("guild", guild)
        if not canvas.label_beside(centre, _RADIUS, name, 130, link):
            canvas.label_beside(centre, _RADIUS, name, 70, link)
    if len(drawn) < len(relations):
        canvas.omits = f"The {len(drawn)} clearest of {len(relations):,} relations are drawn."
    return canvas
