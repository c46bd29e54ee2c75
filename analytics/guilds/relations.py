"""Wars, farming and partnerships between guilds.

All counts are of distinct pairs of players, so that one feud or one friendship makes no relation.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.frames import TEXT
from ...model.tables import Shape, table
from ...model.ties import NONE
from ...model.time import DAY, FOREVER, UNDATED, WEEK, Period
from ...model.words import counted, listed, span
from ..chance.significance import by_chance, discoveries, p_at_least, p_at_most, surprise
from ..compiled import Flags, Int32s, Int64s
from ..network.network import Network
from .active import ActiveDays
from .daily_ties import daily_ties
from .feeders import is_giving
from .tally import Tally

RELATIONS: Shape = {
    "guild": TEXT,
    "other": TEXT,
    "relation": TEXT,
    "since": "int64",
    "change": TEXT,
    "pairs": "int64",
    "expected": "float64",
    "pairs_last_week": "int64",
    "pairs_week_before": "int64",
    "evidence": TEXT,
}

_LEAST_PAIRS = 5
_LEAST_PLAYERS = 3
_LEAST_EACH_WAY = 3
_TIMES_CHANCE = {"war": 2, "farming": 2, "partners": 3}
_TIMES_AGAINST = {"war": 1, "farming": 2, "partners": 5}
"""How many times its pairs must be those that speak against it. Enemies at war also negotiate, and
neighbours trade and talk whether or not they are allied."""
_LOW_FDR = 0.002
"""The false discovery rate of farming and partners. Merely being neighbours gives weak cases of
both, which do not last."""
_ONE_SIDED = 0.8
"""The share of hostile pairs that run one way in farming."""
_NEW_RATIO = 4
"""By how many times a relation's pairs rise in a week if it is new, or fall if it has ended."""
_STEADY_RATIO = 2
"""Weeks that are further apart than this are not steady, even if chance could explain it."""

Stance = Literal["hostile", "friendly", "conversing"]
"""Two players converse if they play together, or if each turns to the other but not to trade."""

_GUILDS = ["guild", "other"]


class Relations:
    """Players count for their guild in `network`, from the day on which they `joined` it."""

    def __init__(self, network: Network, joined: Int64s, active: ActiveDays, end: int) -> None:
        self._network, self._joined, self._active = network, joined, active
        self.last_week = Period(end - WEEK, end)
        self.week_before = Period(end - 2 * WEEK, end - WEEK)
        self._tally = cache(self._count)
        self._between_guilds = cache(self._read_between_guilds)

    def current(self, period: Period) -> pd.DataFrame:
        """Those of the period, and of its last week where the period as a whole hides them."""
        found = self.during(period)
        if period.start >= self.last_week.start:
            return found
        both = pd.concat([found, self.during(self.last_week)], ignore_index=True)
        pair = _guild_pairs(both)
        again = pair.assign(partners=both["relation"] == "partners").duplicated()
        overtaken = pair[~again].duplicated(keep="last").reindex(pair.index, fill_value=False)
        kept = both[~again & ~overtaken]
        return kept.take(np.argsort(-surprise(kept["pairs"], kept["expected"]), kind="stable"))

    def during(self, period: Period) -> pd.DataFrame:
        """The `RELATIONS` that a period shows, the furthest from chance first."""
        found = pd.concat([self._hostilities(period), self._partners(period)], ignore_index=True)
        found = found[~_guild_pairs(found).duplicated()]
        found = found.take(np.argsort(-surprise(found["pairs"], found["expected"]), kind="stable"))
        names = {end: self._network.guild_ids[found[end].to_numpy(int)] for end in _GUILDS}
        return table(RELATIONS, dict(found.assign(**names).reset_index(drop=True)))

    def _hostilities(self, period: Period) -> pd.DataFrame:
        hostile = self._tally(period, "hostile")
        guild, other = hostile.guild_pairs()
        swap = hostile.pairs(guild, other) < hostile.pairs(other, guild)
        guild, other = np.where(swap, other, guild), np.where(swap, guild, other)
        found, back = hostile.of(guild, other), hostile.of(other, guild)
        pairs = found["pairs"] + back["pairs"]
        found = found.assign(
            relation=np.where(found["pairs"] >= _ONE_SIDED * pairs, "farming", "war"),
            pairs=pairs,
            expected=found["expected"] + back["expected"],
            players_back=back["players"],
            targets_back=back["targets"],
            against=self._tally(period, "conversing").pairs(guild, other),
            inactive=hostile.targets_among(~self._active.during(period), guild, other),
        )
        wide = (found["players"] + back["players"] >= _LEAST_PLAYERS) & (found["targets"] > 1)
        wide &= (found["relation"] == "farming") | (back["pairs"] >= _LEAST_EACH_WAY)
        return self._with_details(found[wide & _significant(found)], period, "hostile")

    def _partners(self, period: Period) -> pd.DataFrame:
        hostile, friendly = self._tally(period, "hostile"), self._tally(period, "friendly")
        guild, other = friendly.guild_pairs()
        found = friendly.of(guild, other)
        found = found.assign(
            relation="partners",
            expected=(found["expected"] + friendly.of(other, guild)["expected"]) / 2,
            against=hostile.pairs(guild, other) + hostile.pairs(other, guild),
        )
        wide = found[["players", "targets"]].min(axis=1) >= _LEAST_PLAYERS
        # One player who keeps up with their former guild does not make the two partners.
        rest = found["pairs"] - friendly.busiest(guild, other)
        wide &= discoveries(p_at_least(rest, found["expected"]))
        return self._with_details(found[wide & _significant(found)], period, "friendly")

    def _with_details(self, found: pd.DataFrame, period: Period, stance: Stance) -> pd.DataFrame:
        guild, other = found["guild"].to_numpy(), found["other"].to_numpy()
        hostile, weeks = stance == "hostile", (self.last_week, self.week_before)

        def pairs(tally: Tally) -> Int64s:
            return tally.pairs(guild, other) + hostile * tally.pairs(other, guild)

        # Whoever joined meanwhile would make a relation rise, though nobody acted otherwise.
        lasting = [self._tally(week, stance, self.week_before.start) for week in weeks]
        now, before = map(pairs, lasting)
        silent = pairs(self._tally(Period(self.week_before.start, self.last_week.end), stance)) == 0
        layers = self._network.layers
        names = [layer.activity for layer in layers if layer.hostile == hostile]
        opposed = any(layer.hostile != hostile for layer in layers)
        return found.assign(
            since=self._tally(Period(end=self.last_week.end), stance).since(guild, other),
            change=_change(now, before, silent, *(x.total if x.dated else 0 for x in lasting)),
            pairs_last_week=now,
            pairs_week_before=before,
            evidence=[_evidence(row, names, period, opposed) for row in found.to_dict("records")],
        )

    def _count(self, period: Period, stance: Stance, joined_by: int = FOREVER) -> Tally:
        codes, parts = self._network.guild_codes, [np.empty((3, 0), np.int32)]
        present = np.zeros(len(codes), np.bool_)
        for place, layer in enumerate(self._network.layers):
            present[layer.members] = True
            trade = layer.directed and is_giving(layer.activity)
            if layer.hostile != (stance == "hostile") or (trade and stance == "conversing"):
                continue
            day, source, target = ties = self._between_guilds(place, period)
            joined = np.maximum(self._joined[source], self._joined[target])
            ties = ties[:, ((day >= joined // DAY) & (joined <= joined_by)) | (day == UNDATED)]
            day, source, target = ties
            pairs = pd.Series(source * np.int64(len(codes)) + target)
            if not layer.directed:
                # Matchmaking puts strangers together once.
                ties = ties[:, pairs.duplicated(keep=False) | (day == UNDATED)]
            elif stance == "conversing":
                ties = ties[:, pairs.isin(target * np.int64(len(codes)) + source)]
            elif stance == "friendly":
                parts.append(ties[[0, 2, 1]])
            parts.append(ties)
        return Tally(np.hstack(parts), codes, present)

    def _read_between_guilds(self, place: int, period: Period) -> Int32s:
        """Three rows: the day's number, source and target of a layer's ties between guilds."""
        codes, daily = self._network.guild_codes, daily_ties(self._network.layers[place], period)
        rows = [daily["day"] // DAY, daily["source"], daily["target"]]
        _, source, target = ties = np.array(rows, np.int32)
        return ties[:, (codes[source] != codes[target]) | (codes[source] == NONE)]


def _guild_pairs(relations: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(np.sort(relations[_GUILDS].to_numpy(object), axis=1))


def _significant(found: pd.DataFrame) -> "pd.Series[bool]":
    pairs, expected, relation = found["pairs"], found["expected"], found["relation"].astype(object)
    # One crowded session, circular letter or busy raider makes pairs that are not independent.
    players = found.filter(regex="^(players|targets)").sum(axis=1)
    effective = np.minimum(pairs, players)
    p_values = p_at_least(effective, expected * effective / pairs)
    return (
        (pairs >= _LEAST_PAIRS)
        & (pairs >= relation.map(_TIMES_AGAINST) * found["against"])
        & (pairs >= relation.map(_TIMES_CHANCE) * expected)
        & np.where(relation == "war", discoveries(p_values), discoveries(p_values, rate=_LOW_FDR))
    )


def _change(
    now: Int64s, before: Int64s, silent: Flags, all_now: int, all_before: int
) -> NDArray[Any]:
    """Weeks are compared by their share of the whole world's ties, so an outage ends no war."""
    if not (all_now and all_before):
        return np.full(len(now), None)
    share, both = all_now / (all_now + all_before), now + before
    tails = np.append(p_at_most(before, both, 1 - share), p_at_most(now, both, share))
    rose, fell = discoveries(tails).reshape(2, -1)
    rate, earlier = now / all_now, before / all_before
    alike = (np.maximum(rate, earlier) <= _STEADY_RATIO * np.minimum(rate, earlier)) & (both > 0)
    cases = {
        "new": rose & (rate >= _NEW_RATIO * earlier) & (now >= _NEW_RATIO * before),
        "ended": (fell & (earlier >= _NEW_RATIO * rate) & (before >= _NEW_RATIO * now)) | silent,
        "growing": rose & (now > before),
        "fading": fell & (now < before),
        "steady": alike & (np.maximum(now, before) < _NEW_RATIO * np.minimum(now, before)),
    }
    return np.select(list(cases.values()), list(cases), np.array(None))


def _evidence(row: Mapping[Any, Any], activities: list[str], period: Period, opposed: bool) -> str:
    when = "" if period.end == UNDATED + 1 else f", {span(period)}"
    if row["relation"] == "partners":
        who = f"{row['players']:,} of its members had ties with {row['targets']:,} of the other's"
    else:
        who = f"{row['players']:,} of its members targeted {row['targets']:,} of the other's, and "
        who += (
            f"{row['players_back']:,} of theirs targeted {row['targets_back']:,} of its own"
            if row["players_back"]
            else "none of theirs did the same"
        )
    text = (
        f"In {listed(activities)}{when}, {who}. That is {counted(row['pairs'], 'pair')} of "
        f"players, where {by_chance(row['expected'])}."
    )
    if row["relation"] == "farming" and when and row["inactive"]:
        text += f" Of the {row['targets']:,} targets, {row['inactive']:,.0f} did not play then."
    against = (
        "Hostile pairs" if row["relation"] == "partners" else "Pairs who talk or play together"
    )
    return text + (f" {against}: {row['against']:,}." if opposed else "")
