"""Who was active when."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.tables import Shape, table
from ...model.time import DAY, HOUR, WEEK, Period

if TYPE_CHECKING:
    # It loads Numba, which the page of one guild need not wait for.
    from ..compiled import Flags, Int64s

ACTIVE_DAYS: Shape = dict.fromkeys(["source", "day", "player", "first", "last", "hours"], "int64")
"""For each `source` of rows, UTC `day` and `player`, the `first` and `last` second at which they
were active. `hours` has a bit for each hour of the day in which they were."""

FIRST_SIGHTINGS: Shape = {"player": "int64", "zone": TEXT, "level": "Int64", "guilded": "bool"}
"""Each player's first row of presence."""

_BITS = 1 << np.arange(24)
_MISSED_PLAYERS = 20
"""A silence is an outage if a usual day has this many players in its hours, summed over them."""
_LONG_SILENCE = 48
"""So is any of this many hours."""


@dataclass(frozen=True)
class ActiveDays:
    """Being written to, attacked or listed on a roster does not make a player active."""

    players: pd.Index[str]
    rows: pd.DataFrame
    """`ACTIVE_DAYS`, with each player as a place in `players`."""
    first_sightings: pd.DataFrame = field(default_factory=lambda: table(FIRST_SIGHTINGS))

    @cached_property
    def recorded(self) -> Int64s:
        """The days on which anyone was active, in order."""
        return np.sort(self.rows["day"].unique())

    def during(self, period: Period) -> Flags:
        return self._among(self.rows, period)

    def in_both_weeks(self, week: Period) -> tuple[Flags, Flags]:
        """Who was active the week before, and in this one, in the hours that both recorded."""
        before = Period(week.start - WEEK, week.start)
        start = (week.end - 4 * WEEK) // DAY * DAY
        hours = start + HOUR * np.arange((-(start - week.end) // DAY + 1) * 24)
        inside = [(hours + HOUR > each.start) & (hours < each.end) for each in (before, week)]
        found = np.zeros((2, len(self.players)), np.bool_)
        for _, rows in self.rows[self.rows["day"].between(start, week.end - 1)].groupby("source"):
            day, bits = (rows["day"].to_numpy() - start) // DAY, rows["hours"].to_numpy()
            lost = _outages(day, bits, inside[0] | inside[1])
            lost |= np.roll(lost, WEEK // HOUR) | np.roll(lost, -WEEK // HOUR)
            for place, period in enumerate((before, week)):
                compared = (inside[place] & ~lost).reshape(-1, 24) @ _BITS
                found[place] |= self._among(rows[bits & compared[day] > 0], period)
        return found[0], found[1]

    def outages(self, period: Period, moment: int) -> Int64s:
        """The start of each hour that a source lost, of those kept daily around the moment."""
        start = period.start // DAY * DAY
        hours = start + HOUR * np.arange(-((start - period.end) // DAY) * 24)
        lost = np.zeros(len(hours), np.bool_)
        for _, rows in self.rows[self.rows["day"].between(start, period.end - 1)].groupby("source"):
            weeks = (rows["day"].unique() - moment) // WEEK
            if min(np.sum(weeks == -1), np.sum(weeks == 0)) > 2:
                day, bits = (rows["day"].to_numpy() - start) // DAY, rows["hours"].to_numpy()
                lost |= _outages(day, bits, hours < period.end)
        return hours[lost]

    def _among(self, rows: pd.DataFrame, period: Period) -> Flags:
        inside = (rows["last"] >= period.start) & (rows["first"] < period.end)
        return np.bincount(rows["player"][inside], minlength=len(self.players)) > 0


def _outages(day: Int64s, bits: Int64s, asked: Flags) -> Flags:
    """The `asked` hours that were not recorded, from each row's day and its bits for hours."""
    days = len(asked) // 24
    players = np.column_stack([np.bincount(day[bits & bit > 0], minlength=days) for bit in _BITS])
    usual = np.tile(np.median(players[players.any(axis=1)], axis=0), len(players))
    silent = (players.ravel() == 0) & asked
    run = np.cumsum(~silent)
    missed, length = np.bincount(run, usual * silent), np.bincount(run, silent)
    lost = silent & ((missed >= _MISSED_PLAYERS) | (length >= _LONG_SILENCE))[run]
    # An outage seldom starts or ends on the hour, so the hours beside it are incomplete.
    busy = lost & (usual > 0)
    return np.asarray((lost | np.roll(busy, 1) | np.roll(busy, -1)) & asked)
