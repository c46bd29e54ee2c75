"""The communities of all activities as one graph, joined where they share players."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from ...model.names import with_guild_labels
from ...model.words import counted
from .canvas import PALETTE, Canvas, Picture, Shape, disc
from .layout import NARROW, WIDE, strongest

_NODES = {WIDE: 36, NARROW: 14}
_KEY = ["activity", "community"]
_OTHER_KEY = ["other_activity", "other_community"]


def overlap_picture(communities: pd.DataFrame, links: pd.DataFrame) -> Picture:
    """`links` are the pairs of communities that share players, those with most first."""
    activities = communities["activity"].unique()
    colours = dict(zip(activities, np.resize(PALETTE, len(activities)).tolist(), strict=True))
    draw = partial(_draw, communities, links, colours)
    return Picture("Communities of all activities and their overlaps", draw, colours)


def _draw(
    communities: pd.DataFrame, links: pd.DataFrame, colours: Mapping[str, str], width: int
) -> Canvas:
    nodes = _nodes(communities, links, _NODES[width])
    index = pd.MultiIndex.from_frame(nodes[_KEY])
    one, other = (index.get_indexer(pd.MultiIndex.from_frame(links[x])) for x in (_KEY, _OTHER_KEY))
    both = (one >= 0) & (other >= 0)
    weights = np.zeros((len(nodes), len(nodes)))
    weights[one[both], other[both]] = links["overlap"][both]
    weights = strongest(weights + weights.T)

    radii = np.sqrt(nodes["players"].to_numpy() / nodes["players"].max())
    canvas, centres, scale = Canvas.for_discs(radii, weights, width, gap=2, largest_scale=30)
    canvas.join(centres, weights)
    for centre, radius, node in zip(centres, radii * scale, nodes.to_dict("records"), strict=True):
        tip = f"{node['activity']}: {node['community_name']}, {counted(node['players'], 'player')}"
        canvas.add(Shape(disc(centre, radius), colours[node["activity"]], tip=tip))
        canvas.keep_clear(centre, 0.8 * radius)
    for centre, radius, name in zip(centres, radii * scale, nodes["community_name"], strict=True):
        canvas.label_beside(centre, radius, name, 130)
    if len(nodes) < len(communities):
        canvas.omits = f"{len(nodes)} of {len(communities):,} communities are drawn."
    return canvas


def _nodes(communities: pd.DataFrame, links: pd.DataFrame, count: int) -> pd.DataFrame:
    """Each activity's largest communities, then the pairs that share most players."""
    other_ends = links[_OTHER_KEY].set_axis(_KEY, axis=1)
    linked = pd.concat([links[_KEY], other_ends]).sort_index(kind="stable")
    largest = communities.sort_values("community", kind="stable")[_KEY]
    chosen = pd.concat([largest.head(count // 3), linked, largest]).drop_duplicates()
    nodes = communities.merge(chosen.head(count))
    nodes["community_name"] = nodes["community_name"].map(with_guild_labels)
    return nodes.sort_values("players", ascending=False, kind="stable")
