"""Sightings of players in guilds, and rosters, to membership intervals."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import groupby

import numpy as np
import pandas as pd

from ..model.names import NAMELESS
from ..model.tables import MEMBERSHIPS, NO_GUILD, with_types
from ..model.time import FOREVER, HOUR, WEEK, to_datetime
from .arrays import changes, ranks

FLICKER_REACH = WEEK
"""How soon a player must be seen in the same guild again for a short blank to be no departure.
Many a blank is a player's last sighting before they log off."""

_SHORT_BLANK = HOUR
_PRESENCE = 0
_SAME_GUILD_JACCARD = 1 / 3
_RANK = {"departure": 1, "changes": 2}


class MembershipReplay:
    """Follows who is in which guild, one stretch of time after another.

    A membership starts when a player is first seen in a guild, and ends when they are first seen
    in another or in none, or are missing from a full roster. At one and the same second a roster
    outranks presence, and a guild outranks no guild. A departure ends only the guild that it
    names, because games often log a switch as the join and then the departure.

    Presence also loses a guild for a sweep now and then. So a blank that is seen for less than an
    hour ends nothing if the same guild follows within `FLICKER_REACH`, unless a roster confirms it.
    """

    def __init__(self, stored: pd.DataFrame, since: int) -> None:
        """Take up the `MEMBERSHIPS` that were open just before `since`."""
        held = stored[(stored["start"] < since) & (stored["end"] >= since)]
        self._guild: dict[str, str] = dict(zip(held["player"], held["guild"], strict=True))
        self._start: dict[str, int] = dict(zip(held["player"], held["start"], strict=True))
        self._ended: list[tuple[str, str, int, int]] = []
        self._pending: dict[str, tuple[str, str, int, int]] = {}
        """Memberships that only a short blank has ended so far."""

    def add(self, presence: pd.DataFrame, roster: pd.DataFrame) -> None:
        is_change = roster["layout"].isin(list(_RANK))
        sightings = presence.loc[presence["guild"].notna(), ["time", "player", "guild"]]
        logged = roster[is_change].assign(rank=roster["layout"][is_change].map(_RANK))
        sightings = pd.concat([sightings.assign(rank=_PRESENCE), logged.drop(columns="layout")])
        sightings = sightings.sort_values("time", kind="stable")
        for _, snapshot in roster[~is_change].groupby("time"):
            time = int(snapshot["time"].iloc[0])
            before, after = sightings["time"].searchsorted([time, time + 1])
            self._replay_sightings(sightings[:before])
            sightings = sightings[after:]
            self._replay_snapshot(time, snapshot)
        self._replay_sightings(sightings)

    def intervals(self) -> pd.DataFrame:
        lasting = [(p, guild, self._start[p], FOREVER) for p, guild in self._guild.items()]
        spells = [*self._ended, *self._pending.values(), *lasting]
        return with_types(MEMBERSHIPS, pd.DataFrame(spells, columns=list(MEMBERSHIPS)))

    def _replay_sightings(self, sightings: pd.DataFrame) -> None:
        who, what = ranks(sightings, ["player"]), ranks(sightings, ["rank", "guild"])
        order = np.lexsort((what, sightings["time"], who))
        # Nearly every sighting only repeats the player's last one. Of a run of blanks, the last
        # matters too, since it says how long they were seen.
        news = changes(who[order], what[order])
        blank = (sightings["guild"] == NO_GUILD).to_numpy(bool)[order]
        rows = sightings.take(order[news | (blank & np.roll(news, -1))])
        columns = (rows[name].tolist() for name in ("player", "time", "rank", "guild"))
        for (player, time), at_once in groupby(zip(*columns, strict=True), lambda row: row[:2]):
            now, certain = self._guild.get(player, NO_GUILD), False
            last = self._pending[player][1] if player in self._pending else now
            for _, _, rank, guild in at_once:
                if rank != _RANK["departure"]:
                    now, certain = guild, rank != _PRESENCE
                elif guild == (now or last):
                    now, certain = NO_GUILD, True
            self._set_guild(time, player, now, certain)

    def _replay_snapshot(self, time: int, snapshot: pd.DataFrame) -> None:
        snapshot = snapshot.sort_values(["layout", "guild"]).drop_duplicates("player", keep="last")
        guilds = dict(zip(snapshot["player"], snapshot["guild"].fillna(NO_GUILD), strict=True))
        nameless = {p: guilds[p] for p in snapshot.loc[snapshot["layout"] == "groups", "player"]}
        least: dict[str, str] = {}
        nameless = {p: least.setdefault(nameless[p], p) for p in sorted(nameless)}
        names = match_groups(self._guild, nameless)
        for player, group in nameless.items():
            guilds[player] = names.get(group) or f"{to_datetime(time):%Y-%m-%d}-{group}"
        for player in self._guild.keys() | self._pending.keys() | guilds.keys():
            self._set_guild(time, player, guilds.get(player, NO_GUILD), certain=True)

    def _set_guild(self, time: int, player: str, guild: str, certain: bool) -> None:
        if spell := self._pending.pop(player, None):
            _, left, start, end = spell
            if guild == left and time - end <= FLICKER_REACH:
                self._guild[player], self._start[player] = guild, start
            elif guild == NO_GUILD and not certain and time - end < _SHORT_BLANK:
                self._pending[player] = spell
            else:
                self._ended.append(spell)
        if self._guild.get(player, NO_GUILD) == guild:
            return
        if player in self._guild:
            spell = (player, self._guild.pop(player), self._start.pop(player), time)
            if guild == NO_GUILD and not certain:
                self._pending[player] = spell
            else:
                self._ended.append(spell)
        if guild != NO_GUILD:
            self._guild[player], self._start[player] = guild, time


def possible_members(text: str) -> set[str]:
    """Whatever may be the player in the name of a guild without an id, also in a sentence."""
    rests = re.findall(r"(?s)(?<=\d{4}-\d\d-\d\d-)(?=(.+))", text)
    return {rest[: end.start()] for rest in rests for end in re.finditer(r"\W|\Z", rest)}


def named_after(guild: str) -> tuple[str, str] | None:
    """For a guild that came without an id, the two parts of ours: a date, and a member's id."""
    match = NAMELESS.fullmatch(guild)
    return (match[1], match[2]) if match else None


def match_groups(guilds: Mapping[str, str], groups: Mapping[str, str]) -> dict[str, str]:
    """Which of yesterday's guilds each of today's nameless groups is, if any.

    Pairs are taken by falling Jaccard index. A pair must share a third of its players, or else
    each must be the other's largest overlap, as when a guild doubles or dwindles overnight.
    """
    guild_size, group_size = Counter(guilds.values()), Counter(groups.values())
    shared = Counter((guilds[p], group) for p, group in groups.items() if p in guilds)
    most_of_guild, most_of_group, pairs = {}, {}, []
    for (guild, group), count in reversed(shared.most_common()):  # The largest comes last.
        most_of_guild[guild] = most_of_group[group] = count
        pairs.append((count / (guild_size[guild] + group_size[group] - count), guild, group))

    names: dict[str, str] = {}
    taken = set()
    for jaccard, guild, group in sorted(pairs, reverse=True):
        mutual = shared[guild, group] == most_of_guild[guild] == most_of_group[group]
        if (jaccard >= _SAME_GUILD_JACCARD or mutual) and guild not in taken and group not in names:
            names[group] = guild
            taken.add(guild)
    return names
