"""What each player did in a period, in real units and from nothing later."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ...model.tables import MEMBERSHIPS, table
from ...model.ties import NONE, UNIT
from ...model.time import HOUR, WEEK, Period
from ..communities.options import DetectionOptions
from ..guilds.active import ActiveDays
from ..network.adjacency import degrees, owners
from ..network.network import ALL, Layer, combine
from ..teams.find import find_teams

GROUPS = ("guild", "team", "community")

TEAM_HISTORY = 4 * WEEK

_USUAL = DetectionOptions()


@dataclass(frozen=True)
class Play:
    active: ActiveDays
    layers: Sequence[Layer] = ()
    memberships: pd.DataFrame = field(default_factory=lambda: table(MEMBERSHIPS))
    online: pd.DataFrame | None = None
    """`player` (a place in `players`), `seconds`, and the last second of their UTC day, `time`."""

    @property
    def players(self) -> "pd.Index[str]":
        return self.active.players

    def layers_in(self, period: Period, *, hostile: bool = True) -> list[Layer]:
        """Undated ties are in every period."""
        return [
            layer if len(layer.times) and not layer.times.any() else layer.during(period)
            for layer in self.layers
            if hostile or not layer.hostile
        ]

    def measures(self, period: Period) -> pd.DataFrame:
        """A row for each of `players`. The columns are the same in every period."""
        size, seen = len(self.players), self.active.rows
        seen = seen[(seen["last"] >= period.start) & (seen["first"] < period.end)]
        days = seen.drop_duplicates(["player", "day"])["player"]
        found: dict[str, Any] = {"days_active": np.bincount(days, minlength=size)}
        if self.online is not None:
            online = self.online[self.online["time"].between(period.start, period.end - 1)]
            found["hours_online"] = np.bincount(online["player"], online["seconds"], size) / HOUR

        friendly = csr_array((size, size))
        for whole, layer in zip(self.layers, self.layers_in(period), strict=True):
            if any(len(each.stays.time) for each in whole.encounters):
                attended = (x.stays.attendance(size).sum(axis=1) for x in layer.encounters)
                found[f"sessions_{layer.activity}"] = np.sum([*attended], axis=0, dtype=np.int64)
            if any(each.times.any() for each in whole.encounters):
                sent = (np.bincount(x.ties.source, x.ties.weight, size) for x in layer.encounters)
                found[f"sent_{layer.activity}"] = np.sum([*sent], axis=0) / UNIT
            found[f"contacts_{layer.activity}"] = degrees(layer.graph)
            friendly = friendly if layer.hostile else friendly + layer.graph
        if not all(layer.hostile for layer in self.layers):
            found["contacts"] = degrees(friendly)
            if len(self.memberships):
                guild, player = pd.factorize(self.guilds(period))[0], owners(friendly)
                mates = (guild[player] == guild[friendly.indices]) & (guild[player] != NONE)
                found["guild_contacts"] = np.bincount(player[mates], minlength=size)
        return pd.DataFrame(found, self.players)

    def group(self, kind: str, period: Period) -> "pd.Series[Any]":
        """Each player's, of one of the `GROUPS`, or a missing value."""
        if kind == "guild":
            return self.guilds(period)
        return self.teams(period) if kind == "team" else self.communities(period)

    def guilds(self, period: Period) -> "pd.Series[str]":
        rows = self.memberships
        held = rows[(rows["start"] < period.end) & (period.end <= rows["end"])]
        return held.set_index("player")["guild"].reindex(self.players)

    def communities(self, period: Period, options: DetectionOptions = _USUAL) -> "pd.Series[int]":
        """Those of all friendly ties together, numbered by falling size."""
        layers = [layer for layer in self.layers_in(period, hostile=False) if len(layer.members)]
        labels = replace(combine(ALL, layers), detection=options).communities if layers else NONE
        found = pd.Series(labels, self.players)
        return found.astype("Int64").mask(found == NONE)

    def teams(self, period: Period) -> "pd.Series[int]":
        """The standing team with which each played most. Stored teams would know the future."""
        past = Period(min(period.start, period.end - TEAM_HISTORY), period.end)
        members = [
            find_teams(layer, self.guilds(period), period.end).members.assign(layer=number)
            for number, layer in enumerate(self.layers_in(past, hostile=False))
            if any(len(each.stays.time) for each in layer.encounters)
        ]
        if not members:
            return pd.Series(index=self.players, dtype="Int64")
        rows = pd.concat(members, ignore_index=True).query("role == 'core'")
        rows = rows.assign(team=rows.groupby(["layer", "team"]).ngroup() + 1)
        rows = rows.sort_values("sessions", ascending=False, kind="stable")
        return rows.groupby("player")["team"].first().astype("Int64").reindex(self.players)
