"""One activity's network: a disc for each community, and a dot for each player."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..model.frames import TEXT
from .drawing import DARK, LIGHT, MID, PALETTE, PAPER, Canvas, Picture
from .layout import fill_disc, place_discs, strongest

COMMUNITIES = 48
DOTS = 4000

_DOT = 1.35  # in the layout's units, in which neighbours are about 1.7 apart
_RIM = 1.0
_LEAST_LABELLED = 15  # a disc's radius in pixels


def players_per_dot(communities: pd.DataFrame) -> int:
    return -(-int(communities["players"].head(COMMUNITIES).sum()) // DOTS)


def draw_network(
    members: pd.DataFrame,
    communities: pd.DataFrame,
    between: pd.DataFrame,
    guild_colours: Mapping[str, str],
) -> Picture:
    """Draw the largest communities, coloured by guild or, without any guilds, by community."""
    drawn = communities.head(COMMUNITIES)
    dots = _dots(members, drawn, guild_colours)
    counts = dots.groupby("community").size().to_numpy()
    radii = np.sqrt(counts) + _RIM

    ties = np.zeros((len(drawn), len(drawn)))
    between = between[between["target"] <= len(drawn)]
    ties[between["source"] - 1, between["target"] - 1] = between["weight"]
    ties = strongest(ties + ties.T)

    gap = max(2.5, 0.085 * float(np.sqrt((radii**2).sum())))
    centres = place_discs(radii, ties, gap)
    canvas = Canvas.around(centres, radii, least_width=70)
    canvas.join(centres, ties, MID)
    for centre, radius, row in zip(centres, radii, drawn.to_dict("records"), strict=True):
        canvas.disc(centre, radius, PAPER, LIGHT)
        if radius / canvas.pixel >= _LEAST_LABELLED:
            below = centre - 1j * (radius + 6 * canvas.pixel)
            canvas.label(below, 2 * radius + gap, row["community_name"])
    points = np.repeat(centres, counts) + np.concatenate(
        [fill_disc(int(count)) for count in counts]
    )
    for colour, rows in dots.groupby("colour").indices.items():
        canvas.dots(points[rows], _DOT, str(colour))
    return canvas.picture()


def _dots(
    members: pd.DataFrame, drawn: pd.DataFrame, guild_colours: Mapping[str, str]
) -> pd.DataFrame:
    """The players to draw with their colours, community by community and then guild by guild."""
    dots = members.merge(drawn[["community", "main_guild"]])
    if guild_colours:
        plain = np.where(dots["guild"] == dots["main_guild"], DARK, MID)
        dots["colour"] = np.where(dots["guild"].isna(), LIGHT, plain)
        dots["colour"] = dots["guild"].map(guild_colours).astype(TEXT).fillna(dots["colour"])
    else:
        dots["colour"] = np.take(PALETTE, dots["community"] - 1, mode="wrap")
    dots["guild_mates"] = dots.groupby(["community", "guild"])["player"].transform("size")
    dots["grey"] = dots["colour"].isin([MID, LIGHT])
    dots = dots.sort_values(
        ["community", "grey", "guild_mates", "guild"], ascending=[True, True, False, True]
    )
    return dots[dots.groupby("community").cumcount() % players_per_dot(drawn) == 0]
