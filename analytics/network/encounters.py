"""An activity's interactions, sessions and links, and the ties that they add up to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from ...model.jit import kernel
from ...model.ties import UNIT, Ties, Unit
from ...model.time import FOREVER, MINUTE, UNDATED, Period
from ..compiled import Flags, Int32s, Int64s
from .adjacency import adjacency, pairs, unweighted
from .lift import lifted

_TICKS = 2**20
"""In a second. Discounted time is counted in whole ticks, so that sums are exact in any order."""


class Stays(NamedTuple):
    """Players' stays in sessions, in order of `time`, `run` and `start`.

    `time` is the session's last second, and with `run` it tells sessions apart. The session's
    discounted clock reads `start_tick` at a stay's start and `end_tick` at its end. While n players
    are present, it runs at 1/(n - 1) of real time. `certainty` is in parts of `UNIT`.
    """

    time: Int64s
    run: Int64s
    player: Int64s
    start: Int64s
    end: Int64s
    start_tick: Int64s
    end_tick: Int64s
    certainty: Int64s

    def take(self, rows: slice | Flags | Int64s) -> "Stays":
        return Stays._make(column[rows] for column in self)

    @property
    def session(self) -> Int64s:
        """Each stay's session, numbered from 0."""
        new = (np.diff(self.time, prepend=-1) != 0) | (np.diff(self.run, prepend=-1) != 0)
        return np.asarray(np.cumsum(new) - 1)

    def attendance(self, players: int) -> csr_array:
        """A one for each player (rows) and session of theirs."""
        entries, shape = (self.player, self.session), (players, self.session.max(initial=0) + 1)
        return unweighted(csr_array((np.ones(len(self.player)), entries), shape=shape))


@dataclass(frozen=True)
class Links:
    """Ties that hold from `start` to `end`, such as friendships.

    Those count that hold in the last second before `at`, the end of the period in question.
    """

    start: Int64s = field(default_factory=lambda: np.empty(0, np.int64))
    end: Int64s = field(default_factory=lambda: np.empty(0, np.int64))
    ties: Ties = field(default_factory=lambda: Ties.join([]))
    at: int = UNDATED

    @classmethod
    def of(cls, rows: pd.DataFrame, number: Callable[["pd.Series[str]"], NDArray[Any]]) -> "Links":
        """From `LINKS`, each with the weight of one interaction."""
        ties = Ties.counted(number(rows["source"]), number(rows["target"]), np.ones(len(rows)))
        return cls(rows["start"].to_numpy(), rows["end"].to_numpy(), ties, FOREVER)

    def held(self, at: int) -> Flags:
        return (self.start < at) & (at <= self.end)

    def take(self, rows: Flags) -> "Links":
        return Links(self.start[rows], self.end[rows], self.ties[rows], self.at)

    def total(self) -> Ties:
        return self.ties[self.held(self.at)]


@dataclass(frozen=True)
class Encounters:
    """Interactions as `ties` in the order of their `times`, and sessions as `stays`.

    Sessions become ties only in a sum, so memory follows the pairs however often they meet.
    """

    times: Int64s = field(default_factory=lambda: np.empty(0, np.int64))
    ties: Ties = field(default_factory=lambda: Ties.join([]))
    stays: Stays = Stays._make(np.empty((len(Stays._fields), 0), np.int64))  # noqa: RUF009
    links: Links = field(default_factory=Links)

    @classmethod
    def of_sessions(
        cls,
        run: ArrayLike,
        player: ArrayLike,
        start: ArrayLike,
        end: ArrayLike,
        certainty: ArrayLike = 1.0,
    ) -> "Encounters":
        """From an entry for each stay. Those who met nobody are left out."""
        run, player, start, end = (np.asarray(x, np.int64) for x in (run, player, start, end))
        moments = np.append(start, end)
        order = np.lexsort((moments, np.tile(run, 2)))
        others = np.cumsum(np.where(order < len(run), 1, -1))[:-1] - 1
        ticks = -(-np.diff(moments[order]) * _TICKS // np.maximum(others, 1)) * (others > 0)
        clock = np.zeros(len(moments), np.int64)
        clock[order[1:]] = np.cumsum(ticks)

        runs, session = np.unique(run, return_inverse=True)
        closed = np.full(len(runs), end.min(initial=0))
        np.maximum.at(closed, session, end)
        sure = np.rint(np.broadcast_to(np.nan_to_num(certainty, nan=1), len(run)) * UNIT)
        since, until = np.split(clock, 2)
        stays = Stays(closed[session] - 1, run, player, start, end, since, until, sure.astype(int))
        stays = stays.take(np.lexsort((start, run, stays.time)))
        return cls(stays=stays.take(stays.end_tick > stays.start_tick))

    @classmethod
    def join(cls, parts: Sequence["Encounters"]) -> "Encounters":
        """From parts of one activity, each no earlier than the one before. Links come whole."""
        parts = [cls(), *parts]
        return cls(
            np.concatenate([part.times for part in parts]),
            Ties.join([part.ties for part in parts]),
            Stays._make(map(np.concatenate, zip(*(part.stays for part in parts), strict=True))),
            max((part.links for part in parts), key=lambda links: links.at),
        )

    def during(self, period: Period) -> "Encounters":
        ties, stays = (
            slice(*np.searchsorted(times, [period.start, period.end]))
            for times in (self.times, self.stays.time)
        )
        links = replace(self.links, at=min(self.links.at, period.end))
        return Encounters(self.times[ties], self.ties[ties], self.stays.take(stays), links)

    def among(self, chosen: Flags) -> "Encounters":
        """Those between chosen players. The others still count in the size of a crowd."""
        both = chosen[self.ties.source] & chosen[self.ties.target]
        stays = self.stays.take(chosen[self.stays.player])
        links = self.links.take(chosen[self.links.ties.source] & chosen[self.links.ties.target])
        return Encounters(self.times[both], self.ties[both], stays, links)

    def total(self, *, discounted: bool) -> Ties:
        """The interactions, and the minutes that each two players spent together.

        So a latecomer counts for less, and a replacement is not tied to the player they replaced.
        An uncertain session counts by its certainty. The discount for its crowd holds that already.
        """
        stays = self.stays
        ties = Ties.join([self.ties, self.links.total()]) if len(self.links.ties) else self.ties
        if not len(stays.time):
            return ties
        clock = stays.start_tick, stays.end_tick
        if not discounted:
            rate = _TICKS * stays.certainty // UNIT
            clock = stays.start * rate, stays.end * rate
        order = np.argsort(stays.player, kind="stable")
        sums, met = np.zeros((2, stays.player.max() + 1), np.int64)
        capacity, count = 0, 16 * len(order)
        while count > capacity:
            capacity = count
            ends, weight = np.empty((2, capacity), np.int32), np.empty(capacity, np.int64)
            count = _sum_pairs(stays, stays.session, *clock, order, sums, met, ends, weight)
        return Ties.join([ties, Ties(ends[0], ends[1], weight)[:count]])


def total_ties(
    activities: Sequence[Encounters], players: int, unit: Unit, *, discounted: bool
) -> Ties:
    """Minutes and interactions cannot be added, so `relative` scales each activity to mean one.

    Discounted ties of sessions are also weighted by their lift.
    """
    parts = []
    for each in activities:
        ties = each.total(discounted=discounted)
        if discounted and len(each.stays.time):
            ties = lifted(pairs(adjacency(ties, players)), each.stays.attendance(players))
        parts.append(ties)
    if unit == "relative":
        summed = filter(len, (pairs(adjacency(ties, players)) for ties in parts))
        parts = [Ties.counted(x.source, x.target, x.weight / x.weight.mean()) for x in summed]
    return parts[0] if len(parts) == 1 else Ties.join(parts)


@kernel
def _sum_pairs(
    stays: Stays,
    session: Int64s,
    since: Int64s,
    until: Int64s,
    by_player: Int64s,
    sums: Int64s,
    met: Int64s,
    ends: Int32s,
    weight: Int64s,
) -> int:
    """Sum each player's time with those who came later. Count the ties, and write all that fit."""
    count = seen = 0
    for turn, stay in enumerate(by_player):
        player = stays.player[stay]
        for later in range(stay + 1, len(session)):
            if session[later] != session[stay] or stays.start[later] >= stays.end[stay]:
                break
            other = stays.player[later]
            if other != player:
                if not sums[other]:
                    met[seen] = other
                    seen += 1
                ticks = min(until[stay], until[later]) - since[later]
                sums[other] += max(1, ticks * UNIT // (MINUTE * _TICKS))
        if turn + 1 == len(by_player) or stays.player[by_player[turn + 1]] != player:
            for other in met[:seen]:
                if count < len(weight):
                    ends[0, count], ends[1, count], weight[count] = player, other, sums[other]
                count += 1
                sums[other] = 0
            seen = 0
    return count
