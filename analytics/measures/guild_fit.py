"""How closely communities follow guilds.

Players without a guild are left out: they say nothing on whether guilds organise play, and the
paper's core has none. So is a community with fewer than two guild members, which would fit
perfectly whatever happened.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.ties import NONE

SHUFFLES = 20


class GuildFit(NamedTuple):
    coefficient: float
    """Pang and Chen's guild organisation coefficient: the share of a community's members in its
    largest guild, divided by its number of guilds, averaged over communities."""

    share: float
    """The share of players who are in their community's largest guild. Unlike the coefficient, it
    is not halved by a single guest."""


def guild_fit(communities: NDArray[np.int64], guilds: NDArray[np.int32]) -> GuildFit:
    counted = (communities != NONE) & (guilds != NONE)
    return _fit(communities[counted], guilds[counted])


def shuffled_guild_fit(
    communities: NDArray[np.int64], guilds: NDArray[np.int32], seed: int
) -> GuildFit:
    """The fit by chance: its mean when the same guild places are dealt out at random."""
    counted = (communities != NONE) & (guilds != NONE)
    random = np.random.default_rng(seed)
    fits = [
        _fit(communities[counted], random.permutation(guilds[counted])) for _ in range(SHUFFLES)
    ]
    return GuildFit(*np.mean(fits, axis=0).tolist())


def _fit(communities: NDArray[np.int64], guilds: NDArray[np.int32]) -> GuildFit:
    span = guilds.max(initial=0) + 1
    cells, members = np.unique(communities * span + guilds, return_counts=True)
    _, first, guild_count = np.unique(cells // span, return_index=True, return_counts=True)
    size, largest = np.add.reduceat(members, first), np.maximum.reduceat(members, first)
    counted = size > 1
    if not counted.any():
        return GuildFit(float("nan"), float("nan"))
    return GuildFit(
        coefficient=float((largest / size / guild_count)[counted].mean()),
        share=float(largest[counted].sum() / size[counted].sum()),
    )


def guild_makeup(communities: NDArray[np.int64], guilds: "pd.Series[str]") -> pd.DataFrame:
    """By community: its players, its guilds, the largest of them, and its own coefficient."""
    members = pd.DataFrame({"community": communities, "guild": guilds.array})
    members = members[communities != NONE]
    by_community = members.groupby("community")["guild"]
    main = (
        members.groupby(["community", "guild"])
        .size()
        .sort_values(ascending=False, kind="stable")
        .reset_index(name="members")
        .drop_duplicates("community")
        .set_index("community")
    )
    makeup: pd.DataFrame = by_community.agg(players="size", guilded="count", guilds="nunique")
    makeup["main_guild"] = main["guild"]
    makeup["main_guild_share"] = main["members"] / makeup["guilded"]
    makeup["guild_coefficient"] = (makeup["main_guild_share"] / makeup["guilds"]).where(
        makeup["guilded"] > 1
    )
    return makeup
