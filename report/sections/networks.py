"""Each activity's network, with its main guilds and its largest communities."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...model.words import counted, listed, number
from ..blocks import Block, Finding, Heading, Section, Text, missing, note
from ..pictures.canvas import PALETTE
from ..pictures.communities import communities_picture
from ..tables import GUILD, PLAYERS, Column, Table

NAME, TITLE = "networks", "Who plays with whom in each activity"
_MIN_MODULARITY = 0.3
"""The modularity below which communities mean little."""

_GUILDS = {
    "guild": GUILD,
    "players": Column("Members who took part", "count"),
    "communities": Column("Communities", "count"),
    "together": Column("Of them in the same one", "bar"),
}
_COMMUNITIES = {
    "community_name": Column("Community"),
    "players": PLAYERS,
    "guilds": Column("Guilds", "count"),
    "main_guild": Column("Largest guild", "guild"),
    "main_guild_share": Column("Its share of those in a guild", "bar"),
}


@dataclass(frozen=True)
class Activity:
    """One layer's tables. Communities are numbered from 1, the largest first."""

    members: pd.DataFrame
    communities: pd.DataFrame
    between: pd.DataFrame


def networks(activities: Sequence[Activity], layers: pd.DataFrame) -> Section:
    """`layers` has a row for each activity. The last one covers everybody."""
    colours = _guild_colours(activities)
    parts = list(zip(activities, layers.to_dict("records"), strict=True))
    if len(parts) > 1:
        # Where guilds matter most comes first: it is the picture that teaches how to read the rest.
        fit = (layers["main_guild_share"] - layers["main_guild_share_shuffled"]).iloc[:-1]
        whole, figures = parts[-1]
        parts = [parts[row] for row in fit.sort_values(ascending=False, kind="stable").index]
        parts.append((whole, figures | {"activity": "all activities together"}))
    by = "guild, so a disc of one colour is a guild playing together" if colours else "community"
    blocks: list[Block] = [
        Text(
            "Each disc is a community: players who play mostly with each other. Communities are "
            "found without looking at guilds, and named after the guild that has most of their "
            f"players or else their best-connected player. Each dot is a player, coloured by {by}. "
            "Lines join each community to the one or two that it plays with most."
        ),
        *(block for activity, layer in parts for block in _blocks(activity, layer, colours)),
        note("For every community, run", "analyze layers --by-community"),
    ]
    return Section(NAME, TITLE, blocks, [_finding(layers)])


def only_hostile() -> Section:
    lack = "This period has only hostile ties, which are not playing together. To see them, run"
    return Section(NAME, TITLE, [missing(lack, "analyze layers")])


def _blocks(
    activity: Activity, layer: Mapping[Any, Any], colours: Mapping[str, str]
) -> Iterator[Block]:
    name, members, communities = layer["activity"], activity.members, activity.communities
    sizes = f"{counted(layer['players'], 'player')} in {counted(layer['communities'], 'community')}"
    yield Heading(name, sizes)
    if layer["modularity"] < _MIN_MODULARITY and layer["communities"] > 1:
        yield Text("Players mix freely here, so the borders between these communities mean little.")
    title = f"Communities in {name}"
    yield communities_picture(title, members, communities, activity.between, colours)
    if members["guild"].notna().any():
        yield Table("guilds", "Main guilds", _main_guilds(members).head(5), _GUILDS)
        yield Table("communities", "Largest communities", communities.head(5), _COMMUNITIES)


def _guild_colours(activities: Sequence[Activity]) -> Mapping[str, str]:
    """One colour throughout for each of the guilds that weigh most in some activity."""
    shares = pd.concat(x.members["guild"].value_counts(normalize=True) for x in activities)
    ranked = shares.groupby(level=0).max().sort_values(ascending=False, kind="stable")
    return dict(zip(ranked.index, PALETTE, strict=False))


def _main_guilds(members: pd.DataFrame) -> pd.DataFrame:
    parts = members.groupby(["guild", "community"]).size().groupby("guild")
    guilds = parts.agg(players="sum", communities="size", together="max").reset_index()
    guilds = guilds.assign(together=guilds["together"] / guilds["players"])
    return guilds.sort_values("players", ascending=False, kind="stable")


def _finding(layers: pd.DataFrame) -> Finding:
    *several, whole = layers.to_dict("records")
    communities = listed(
        f"{layer['communities']:,} in {layer['activity']}" for layer in several or [whole]
    )
    joined = whole["largest_component"]
    return Finding(
        f"{counted(whole['players'], 'player')} played with someone.",
        f"{'All' if joined == whole['players'] else number(joined)} of them form one network. "
        f"Communities: {communities}.",
    )
