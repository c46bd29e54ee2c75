"""The communities of all activities as one graph, and the players who join them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...model.words import percent
from ..drawing import MID, PALETTE, Canvas, Picture
from ..layout import place_discs, strongest
from ..page import Finding, Section

NAME, TITLE = "overlap", "How the activities overlap"
NODES = 44
ROWS = 10


def overlap(
    communities: pd.DataFrame, overlaps: pd.DataFrame, bridges: pd.DataFrame, impact: pd.DataFrame
) -> Section:
    """`overlaps` holds every pair of communities that share a player."""
    activities = communities["activity"].unique()
    colours = dict(zip(activities, np.resize(PALETTE, len(activities)), strict=True))
    links = overlaps.dropna().sort_values(
        "shared", ascending=False, kind="stable", ignore_index=True
    )
    content = {
        "picture": _draw(_nodes(communities, links), links, colours),
        "colours": colours,
        "activity_pairs": overlaps.drop_duplicates(["activity", "other_activity"]).to_dict(
            "records"
        ),
        "links": links.head(ROWS).to_dict("records"),
        "bridges": bridges.head(ROWS).to_dict("records"),
        "impact": impact.set_index("removed").to_dict("index"),
    }
    return Section(NAME, TITLE, content, [_finding(impact)])


def no_overlap() -> Section:
    return Section(
        NAME, TITLE, missing="This period has only one friendly activity, so nothing overlaps."
    )


def _nodes(communities: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """Each activity's largest communities, then the pairs that share most players."""
    key = ["activity", "community"]
    other_ends = links[["other_activity", "other_community"]].set_axis(key, axis=1)
    linked = pd.concat([links[key], other_ends]).sort_index(kind="stable")
    largest = communities.sort_values("community", kind="stable")[key]
    chosen = pd.concat([largest.head(NODES // 3), linked, largest]).drop_duplicates()
    return communities.merge(chosen.head(NODES))


def _draw(nodes: pd.DataFrame, links: pd.DataFrame, colours: Mapping[str, str]) -> Picture:
    nodes = nodes.sort_values("players", ascending=False, kind="stable")
    index = pd.MultiIndex.from_frame(nodes[["activity", "community"]])
    one = index.get_indexer(pd.MultiIndex.from_frame(links[["activity", "community"]]))
    other = index.get_indexer(
        pd.MultiIndex.from_frame(links[["other_activity", "other_community"]])
    )
    both = (one >= 0) & (other >= 0)
    weights = np.zeros((len(nodes), len(nodes)))
    weights[one[both], other[both]] = links["overlap"][both]
    weights = strongest(weights + weights.T)

    radii = np.sqrt(nodes["players"].to_numpy() / nodes["players"].max())
    gap = 1.6
    centres = place_discs(radii, weights, gap)
    canvas = Canvas.around(centres, radii + 0.3, least_width=24)
    canvas.join(centres, weights, MID)
    for centre, radius, node in zip(centres, radii, nodes.to_dict("records"), strict=True):
        canvas.disc(centre, radius, colours[node["activity"]])
        below = centre - 1j * (radius + 9 * canvas.pixel)
        canvas.label(below, 2 * radius + gap, node["community_name"])
    return canvas.picture()


def _finding(impact: pd.DataFrame) -> Finding:
    rows = impact.set_index("removed")
    players = rows["players"]
    bridges = int(players["nobody"] - players["bridges"])
    if bridges == 0:
        return Finding("Each activity has its own players.", "Nobody has ties in more than one.")
    if players["bridges"] == 0:
        return Finding(
            "Everybody takes part in several activities.", "Nobody has ties in only one."
        )
    connected = rows["largest_component"] / players
    holds = connected["bridges"] < 0.8 * connected["random"]
    return Finding(
        "Without players of several activities the network breaks up."
        if holds
        else "The network does not depend on players of several activities.",
        f"{percent(bridges / players['nobody'])} of players have ties in two or more. "
        f"Without them, {percent(connected['bridges'])} of the rest stay in one network, against "
        f"{percent(connected['random'])} when as many leave at random.",
    )
