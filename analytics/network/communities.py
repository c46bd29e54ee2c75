"""The communities of one period, and names for them."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.ties import NONE, Ties, Unit
from ..communities.notices import NOT_DIVIDED
from ..communities.options import DetectionOptions
from ..communities.tracking import Tracker
from ..compiled import Floats, Int64s

log = logging.getLogger("guildgraph")


def find_communities(
    ties: Ties, players: Sequence[str], unit: Unit, options: DetectionOptions
) -> tuple[Int64s, bool]:
    """Each player's community or `NONE`, and whether the labels came to rest.

    They are the communities of a detection's first window, numbered from 1 by falling size and
    then by first member. Those numbers are not stored ids.
    """
    tracker = Tracker(players, unit, options)
    converged = tracker.update(ties, window=0).converged
    labels = tracker.communities
    placed = labels != NONE
    _, first, which, size = np.unique(
        labels[placed], return_index=True, return_inverse=True, return_counts=True
    )
    if options.max_size and (large := np.count_nonzero(size > options.max_size)):
        log.warning("%d community(s) pass --max-size. %s", large, NOT_DIVIDED)
    labels[placed] = np.argsort(np.lexsort((first, -size)))[which] + 1
    return labels, converged


def name_communities(
    communities: Int64s, guilds: "pd.Series[str]", contacts: Floats | Int64s
) -> "pd.Series[str]":
    """A distinct name for each community: `guild Red`, `around ann` or `guild Red, around ann`.

    A guild names a community if over half of the players are its members. The player with the most
    `contacts` names the rest, and tells apart the further communities of one guild.
    """
    members = pd.DataFrame({"community": communities, "guild": guilds, "contacts": contacts})
    members = members[communities != NONE].sort_values("contacts", ascending=False, kind="stable")
    by_community = members.groupby("community")
    mates = members.groupby(["community", "guild"])["contacts"].transform("size")
    majority = members[2 * mates > by_community["contacts"].transform("size")]
    around = "around " + by_community["contacts"].idxmax().astype(TEXT)
    guild = majority.groupby("community")["guild"].first().reindex(around.index)
    guild = "guild " + guild.astype(TEXT)
    return pd.Series(guild.mask(guild.duplicated(), guild + ", " + around).fillna(around))
