"""The rules for rosters in their three layouts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError
from ...model.tables import NO_GUILD
from ...model.time import UNDATED, iso
from ..merge import distinct, greatest
from .formats import open_groups
from .header import Fields, plain
from .kinds import refuse_unnamed_time, spare_columns, to_frame
from .options import ReadOptions
from .rows import Rows
from .spool import Spool
from .table import Table
from .trace import Kind

Layout = Literal["members", "changes", "groups"]

_JOINS = {"join", "joined", "joins", "add", "added", "enter", "entered", "in", "+", "switch"}
_LEAVES = {"leave", "left", "leaves", "remove", "removed", "quit", "exit", "out", "-"}
_LEAVES |= {"kick", "kicked", "depart", "departed", "departure", "disband", "disbanded"}

_JUDGED_ROWS = 500_000
_USE_CHANGES = "If it is a log of joins and departures, load it with --layout changes."


def _event_column(table: Table, places: Mapping[str, int]) -> str | None:
    """A spare column that mostly says join or leave, whatever its name."""
    for name, values in spare_columns(table, places).items():
        words = [word for word in map(plain, values) if word != "-"]
        if 2 * sum(word in _JOINS | _LEAVES for word in words) > len(words):
            return name
    return None


class _Roster(Kind):
    layout: Layout

    def guilds(self, rows: Rows) -> pa.Array:
        return rows.guild()

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        return {
            "time": rows.time("time"),
            "player": rows.name("player"),
            "guild": self.guilds(rows),
            "origin": np.full(len(rows), origin, np.int32),
        }

    def combine(self, rows: pa.Table) -> pd.DataFrame:
        # NO_GUILD sorts first, so a join outweighs a departure in the same second.
        frame = greatest(to_frame(rows.drop_columns("origin")), ["time", "player"], "guild")
        return frame.assign(layout=self.layout)

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        """Refuse a player who is in two guilds at once."""
        for _, rows in spool:
            frame = to_frame(rows)
            if self.layout == "changes":
                frame = frame[frame["guild"] != NO_GUILD]
            frame = frame.drop_duplicates(["time", "player", "guild"])
            clashes = frame[frame.duplicated(["time", "player"], keep=False)]
            if len(clashes):
                one, other = distinct(clashes, list(frame)).head(2).to_dict("records")
                files = " and ".join(dict.fromkeys(names[row["origin"]] for row in (one, other)))
                guilds = " and in ".join(
                    f"guild {row['guild']!r}" if row["guild"] else "no guild"
                    for row in (one, other)
                )
                when = "" if one["time"] == UNDATED else f" at {iso(one['time'])}"
                problem = f"{files}: player {one['player']!r} is in {guilds}{when}."
                if self.layout == "groups":
                    problem = f"{files}: player {one['player']!r} is on two lines{when}."
                elif self.layout == "members":
                    problem += f" A roster has one guild for a player at a time. {_USE_CHANGES}"
                raise InputError(problem)


class Members(_Roster):
    layout = "members"
    fields = Fields(("player", "guild"), ("time",))

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        places = super().places(table, options)
        if event := _event_column(table, places):
            raise InputError(f"{table.name} says join or leave in {event!r}. {_USE_CHANGES}")
        refuse_unnamed_time(table, places)
        return places

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        dated: list[pd.DataFrame] = []
        for day, rows in spool:
            if day != UNDATED:
                dated.append(self.combine(rows))
            if sum(map(len, dated)) > _JUDGED_ROWS and len(dated) > 2:
                break
        if dated and _is_change_log(pd.concat(dated)):
            raise InputError(
                f"{names[0]} does not look like full snapshots: most players listed at one time "
                f"are missing at the next, and so would lose their guild. {_USE_CHANGES}"
            )
        super().check(spool, names)


def _is_change_log(rows: pd.DataFrame) -> bool:
    """Snapshots keep restating memberships that have not changed, and a log does not."""
    rows = rows.assign(step=pd.factorize(rows["time"], sort=True)[0])
    last = rows["step"].max()
    earlier = rows[rows["step"] < last]
    pairs = earlier.assign(step=earlier["step"] + 1).merge(rows, on=["step", "player"])
    restated = (pairs["guild_x"] == pairs["guild_y"]).sum()
    return bool(len(pairs) < len(earlier) / 2 and restated < 0.2 * (rows["step"] > 0).sum())


class Changes(_Roster):
    layout = "changes"
    fields = Fields(("time", "player", "guild"), ("event",))

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        places = super().places(table, options)
        if "event" not in places and (event := _event_column(table, places)):
            places["event"] = table.header.index(event)
        return places

    def guilds(self, rows: Rows) -> pa.Array:
        guilds = rows.guild()
        if "event" not in rows.places:
            return guilds
        events = rows["event"]
        words = [plain(value) for value in events.values.to_pylist()]
        joins, leaves = (np.array([w in each for w in words], bool) for each in (_JOINS, _LEAVES))
        rows.refuse_values("event", ~(joins | leaves), "is neither join nor leave")
        nameless = pc.equal(guilds, NO_GUILD).to_numpy(zero_copy_only=False)
        rows.refuse(joins[events.codes] & nameless, "a join names no guild")
        return pc.if_else(leaves[events.codes], NO_GUILD, guilds)


class Groups(_Roster):
    layout = "groups"
    fields = Fields(("time", "player", "guild"))

    def open(self, path: Path, options: ReadOptions) -> list[Table]:
        return open_groups(path, options)

    def guilds(self, rows: Rows) -> pa.Array:
        return rows.name("guild")


LAYOUTS = {kind.layout: kind for kind in (Members, Changes, Groups)}
