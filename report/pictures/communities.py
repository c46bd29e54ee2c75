"""An activity's network: a disc for each community, and a dot for each player."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.names import guild_label, with_guild_labels
from ...model.words import counted
from .canvas import DARK, LIGHT, MID, PALETTE, PAPER, Canvas, Picture, Shape, disc, dots
from .layout import NARROW, WIDE, fill_disc, strongest

_COMMUNITIES = {WIDE: 48, NARROW: 16}
_DOTS = {WIDE: 4000, NARROW: 1200}
_DOT = 1.35  # in the layout's units, in which neighbours are about 1.7 apart
_RIM = 1.0
_LEAST_LABELLED = 11  # a disc's radius in pixels
_GREYS = {"another guild, the largest in its disc": DARK, "other guilds": MID, "no guild": LIGHT}


def communities_picture(
    description: str,
    members: pd.DataFrame,
    communities: pd.DataFrame,
    between: pd.DataFrame,
    guild_colours: Mapping[str, str],
) -> Picture:
    """The largest communities, coloured by guild or, without any guilds, by community."""
    names = communities["community_name"].map(with_guild_labels)
    communities = communities.assign(community_name=names)
    draw = partial(_draw, members, communities, between, guild_colours)
    legend = {guild_label(guild): colour for guild, colour in guild_colours.items()}
    return Picture(description, draw, legend and legend | _GREYS)


def _draw(
    members: pd.DataFrame,
    communities: pd.DataFrame,
    between: pd.DataFrame,
    guild_colours: Mapping[str, str],
    width: int,
) -> Canvas:
    drawn = communities.head(_COMMUNITIES[width])
    players = int(drawn["players"].sum())
    per_dot = -(-players // _DOTS[width])
    coloured = _coloured(members, drawn, guild_colours)
    coloured = coloured[coloured.groupby("community").cumcount() % per_dot == 0]
    counts = coloured.groupby("community").size().to_numpy()
    radii = np.sqrt(counts) + _RIM

    ties = np.zeros((len(drawn), len(drawn)))
    between = between[between["target"] <= len(drawn)]
    ties[between["source"] - 1, between["target"] - 1] = between["weight"]
    ties = strongest(ties + ties.T)
    gap = max(2.5, 0.11 * float(np.sqrt((radii**2).sum())))

    canvas, centres, scale = Canvas.for_discs(radii, ties, width, gap=gap, largest_scale=10)
    canvas.join(centres, ties)
    for centre, radius, row in zip(centres, radii * scale, drawn.to_dict("records"), strict=True):
        tip = f"{row['community_name']}: {counted(row['players'], 'player')}"
        canvas.add(Shape(disc(centre, radius), PAPER, LIGHT, tip=tip))
        canvas.keep_clear(centre, 0.6 * radius)
    offsets = np.concatenate([fill_disc(int(count)) for count in counts])
    points = np.repeat(centres, counts) + scale * offsets
    for colour, rows in coloured.groupby("colour").indices.items():
        canvas.add(Shape(dots(points[rows]), stroke=str(colour), width=_DOT * scale))
    for centre, radius, name in zip(centres, radii * scale, drawn["community_name"], strict=True):
        if radius >= _LEAST_LABELLED:
            canvas.label_beside(centre, radius, name, max(2 * radius + gap * scale, 130))

    if len(drawn) < len(communities):
        canvas.omits = (
            f"The {len(drawn)} largest of {len(communities):,} communities are drawn, with "
            f"{players:,} of the {len(members):,} players. "
        )
    canvas.omits += f"A dot stands for {per_dot:,} players." if per_dot > 1 else ""
    return canvas


def _coloured(
    members: pd.DataFrame, drawn: pd.DataFrame, guild_colours: Mapping[str, str]
) -> pd.DataFrame:
    """The players with their colours, community by community and then guild by guild."""
    rows = members.merge(drawn[["community", "main_guild"]])
    if guild_colours:
        plain = np.where(rows["guild"] == rows["main_guild"], DARK, MID)
        rows["colour"] = np.where(rows["guild"].isna(), LIGHT, plain)
        rows["colour"] = rows["guild"].map(guild_colours).astype(TEXT).fillna(rows["colour"])
    else:
        rows["colour"] = np.take(PALETTE, rows["community"] - 1, mode="wrap")
    rows["guild_mates"] = rows.groupby(["community", "guild"])["colour"].transform("size")
    rows["grey"] = rows["colour"].isin([MID, LIGHT])
    order = ["community", "grey", "guild_mates", "guild"]
    return rows.sort_values(order, ascending=[True, True, False, True])
