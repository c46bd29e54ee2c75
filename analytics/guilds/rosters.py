"""Who was in a guild at any moment, and who left it for where."""

from typing import Any

import numpy as np
import pandas as pd

from ...model.time import FOREVER, WEEK, Period
from ..compiled import Int64s
from .active import ActiveDays

_UNSEEN = 4 * WEEK
"""How long a member of a guild may go unseen and still count as playing in it."""


class Rosters:
    """Give `active` where guilds are known from presence alone.

    A player who is away is then never seen to leave, so only those seen playing count as staying.
    And whoever is first seen in a guild did not join it then, but was a member before.
    """

    def __init__(self, memberships: pd.DataFrame, end: int, active: ActiveDays | None) -> None:
        spells = memberships[memberships["start"] < end].sort_values(["player", "start"])
        spells = spells.assign(end=spells["end"].where(spells["end"] < end, FOREVER))
        self.end, self.start = end, spells["start"].min()
        self.noun = "member" if active is None else "playing member"
        self._player, self._seen, self._left = (
            spells[column].to_numpy() for column in ("player", "start", "end")
        )
        self._joined = self._seen if active is None else _backdated(spells, active)
        self._rows = spells.groupby("guild").indices
        self._days = None if active is None else _days_in_guild(spells, active)
        self._starts, self._ends = np.sort(self._joined), np.sort(self._left)

        following = spells.groupby("player")[["guild", "start"]].shift(-1)
        soon = following["start"] - spells["end"] <= WEEK
        departures = spells.assign(
            other=following["guild"].where(soon),
            at=following["start"].where(soon, spells["end"]).astype("int64"),
        )
        left = (departures["end"] < end) & (departures["other"] != departures["guild"])
        self.departures = departures[left].sort_values(["at", "player"])
        """Each `end` of a membership without a return, and any `other` guild joined `at` last."""
        self._transfers = self.departures.dropna(subset="other")

    def members(self, guild: str, before: int, *, seen: bool = False) -> set[str]:
        """With `seen`, only those who were known to be members by then."""
        rows, joined = self._rows[guild], self._seen if seen else self._joined
        return set(self._player[rows][(joined[rows] < before) & (self._left[rows] >= before)])

    def counted(self, guild: str, period: Period) -> set[str]:
        """The members at a period's start who could have been seen to leave in it, or to stay."""
        members = self.members(guild, period.start)
        if self._days is None:
            return members
        rows, (spell, first, last) = np.asarray(self._rows[guild]), self._days[guild]
        near = spell[(last >= period.start - WEEK) & (first < period.end + _UNSEEN)]
        seen_to_leave = rows[self._left[rows] < period.end]
        return members & {*self._player[pd.unique(near)], *self._player[seen_to_leave]}

    def founded(self, guild: str) -> int:
        return int(self._joined[self._rows[guild]].min())

    def everyone(self, before: int) -> int:
        return int(np.searchsorted(self._starts, before) - np.searchsorted(self._ends, before))

    def transfers(self, period: Period) -> pd.DataFrame:
        first, end = self._transfers["at"].searchsorted([period.start, period.end])
        return self._transfers.iloc[first:end]

    def departures_in(self, period: Period) -> int:
        return int(self.departures["end"].between(period.start, period.end - 1).sum())


def _backdated(spells: pd.DataFrame, active: ActiveDays) -> Int64s:
    """The starts, with first sightings put earlier, but not before a new guild was founded."""
    sightings = active.first_sightings
    guilded = active.players[sightings["player"][sightings["guilded"]].to_numpy()]
    first_sighting = ~spells["player"].duplicated() & spells["player"].isin(guilded)
    opened = spells["start"].groupby(spells["guild"]).transform("min")
    old = (first_sighting & (spells["start"] == opened)).groupby(spells["guild"]).transform("any")
    earlier = np.maximum(spells["start"] - _UNSEEN, opened.mask(old, 0))
    return np.where(first_sighting, earlier, spells["start"])


def _days_in_guild(spells: pd.DataFrame, active: ActiveDays) -> dict[Any, Int64s]:
    """By guild, three rows: a spell, and the first and last second of an active day in it."""
    player = active.players.get_indexer(pd.Index(spells["player"]))
    numbered = spells[["start", "end"]].assign(player=player, spell=range(len(spells)))
    days = pd.merge_asof(
        active.rows[["player", "first", "last"]].sort_values("last"),
        numbered.sort_values("start"),
        left_on="last",
        right_on="start",
        by="player",
    )
    found = days.loc[days["first"] < days["end"], ["spell", "first", "last"]].to_numpy(np.int64).T
    guild, names = pd.factorize(spells["guild"])
    order = np.argsort(guild[found[0]], kind="stable")
    cuts = np.searchsorted(guild[found[0]][order], range(1, len(names)))
    return dict(zip(names, np.split(found[:, order], cuts, axis=1), strict=False))
