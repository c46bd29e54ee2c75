"""How the activities' communities overlap, and the players who join them."""

import pandas as pd

from ...model.words import percent
from ..blocks import Block, Finding, Section, Text, note
from ..pictures.overlap import overlap_picture
from ..tables import GUILD, PLAYER, PLAYERS, Column, Table

NAME, TITLE = "overlap", "Overlap between activities"

_LINKS = {
    "one": Column("One"),
    "other": Column("The other"),
    "shared": Column("Shared players", "count"),
    "overlap": Column("Of the players in either", "bar"),
}
_BRIDGES = {
    "player": PLAYER,
    "guild": GUILD,
    "community_names": Column("Communities"),
    "contacts": Column("Contacts", "count"),
    "sole_links": Column("Sole links", "count"),
    "cut_off": Column("Cut off without them", "count"),
}
_IMPACT = {
    "network": Column("The network"),
    "players": PLAYERS,
    "components": Column("Separate pieces", "count"),
    "connected": Column("In the largest piece", "bar"),
}
_REMOVED = {
    "nobody": "as it is",
    "bridges": "without players of several activities",
    "random": "without as many others, with as many contacts",
}


def overlap(
    communities: pd.DataFrame, overlaps: pd.DataFrame, bridges: pd.DataFrame, impact: pd.DataFrame
) -> Section:
    """`overlaps` holds every pair of communities that share a player."""
    links = overlaps.dropna().sort_values(
        "shared", ascending=False, kind="stable", ignore_index=True
    )
    named = links.assign(
        one=links["activity"] + ": " + links["community_name"],
        other=links["other_activity"] + ": " + links["other_community_name"],
    )
    impact = impact.assign(
        network=impact["removed"].map(_REMOVED),
        connected=impact["largest_component"] / impact["players"].clip(lower=1),
    )
    blocks: list[Block] = [
        Text(
            "Each circle is a community, sized by its players: the largest of each activity, and "
            "those that share most players. Lines join each to the one or two it overlaps most."
        ),
        overlap_picture(communities, links),
        Table("shared", "Communities with most players in common", named.head(10), _LINKS),
    ]
    if len(bridges):
        blocks += [
            Table(
                "bridges",
                "The players who join the activities",
                bridges,
                _BRIDGES,
                command="analyze bridges",
            ),
            Table("impact", "Without them", impact, _IMPACT),
            note(
                "A sole link is a pair of communities that have only this player in common.",
                "analyze bridges",
            ),
        ]
    return Section(NAME, TITLE, blocks, [_finding(impact.set_index("removed"))])


def no_overlap() -> Section:
    return Section(NAME, TITLE, [])


def _finding(impact: pd.DataFrame) -> Finding:
    players, connected = impact["players"], impact["connected"]
    everyone, bridges = players["nobody"], players["nobody"] - players["bridges"]
    if bridges == 0:
        return Finding("Each activity has its own players.", "Nobody has ties in more than one.")
    if bridges == everyone:
        return Finding(
            "Everybody takes part in several activities.", "Nobody has ties in only one."
        )
    return Finding(
        "Without players of several activities the network breaks up."
        if connected["bridges"] < 0.8 * connected["random"]
        else "Players of several activities hold the network together no more than others as busy.",
        f"Of the {everyone:,} players who played with someone, {percent(bridges / everyone)} did "
        f"so in two or more. Without them, {percent(connected['bridges'])} of the rest stay in one "
        f"network, against {percent(connected['random'])} when as many players with "
        "as many contacts leave at random.",
    )
