"""Each activity's network, with its largest communities and its main guilds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ...model.words import counted, listed, number
from ..drawing import DARK, LIGHT, MID, PALETTE
from ..network_picture import COMMUNITIES, draw_network, players_per_dot
from ..page import Finding, Section

NAME, TITLE = "networks", "The network of each activity"
ROWS = 10
MORE_GUILDS = 100


@dataclass(frozen=True)
class Activity:
    """One layer's tables. Communities are numbered from 1, the largest first."""

    members: pd.DataFrame
    communities: pd.DataFrame
    between: pd.DataFrame


def networks(activities: Sequence[Activity], layers: pd.DataFrame) -> Section:
    """`layers` has a row for each activity. The last one covers everybody."""
    colours = _guild_colours(activities)
    shown = [
        {
            "title": layer["activity"],
            "layer": layer,
            "picture": draw_network(
                activity.members, activity.communities, activity.between, colours
            ),
            "drawn": activity.communities.head(COMMUNITIES),
            "players_per_dot": players_per_dot(activity.communities),
            "communities": activity.communities.head(ROWS).to_dict("records"),
            "guilds": _main_guilds(activity.members).head(MORE_GUILDS).to_dict("records"),
        }
        for activity, layer in zip(activities, layers.to_dict("records"), strict=True)
    ]
    if len(shown) > 1:
        *apart, whole = shown
        # Where guilds matter most comes first: it is the picture that teaches how to read the rest.
        fit = (layers["main_guild_share"] - layers["main_guild_share_shuffled"]).iloc[:-1]
        order = fit.sort_values(ascending=False, kind="stable").index
        shown = [*(apart[row] for row in order), whole | {"title": "all activities together"}]
    greys = {"another guild, the largest in its disc": DARK, "other guilds": MID, "no guild": LIGHT}
    content = {"activities": shown, "colours": colours, "greys": greys, "rows": ROWS}
    return Section(NAME, TITLE, content, [_finding(layers)])


def only_hostile() -> Section:
    missing = (
        "This period has only hostile ties, which do not count as playing together. "
        "`guildgraph analyze layers` describes them."
    )
    return Section(NAME, TITLE, missing=missing)


def _guild_colours(activities: Sequence[Activity]) -> Mapping[str, str]:
    """One colour throughout for each of the guilds that weigh most in some activity."""
    shares = pd.concat(x.members["guild"].value_counts(normalize=True) for x in activities)
    ranked = shares.groupby(level=0).max().sort_values(ascending=False, kind="stable")
    return dict(zip(ranked.index, PALETTE, strict=False))


def _main_guilds(members: pd.DataFrame) -> pd.DataFrame:
    parts = members.groupby(["guild", "community"]).size().groupby("guild")
    guilds = parts.agg(players="sum", communities="size", together="max").reset_index()
    return guilds.sort_values("players", ascending=False, kind="stable")


def _finding(layers: pd.DataFrame) -> Finding:
    *several, whole = layers.to_dict("records")
    communities = listed(
        f"{layer['communities']:,} in {layer['activity']}" for layer in several or [whole]
    )
    joined = whole["largest_component"]
    return Finding(
        f"{counted(whole['players'], 'player')} played with someone.",
        f"{'All' if joined == whole['players'] else number(joined)} form one network, on average "
        f"{number(whole['mean_path'], 1)} steps apart. Communities: {communities}.",
    )
