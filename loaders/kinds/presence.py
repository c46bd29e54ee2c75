"""Presence: who was in which zone when. `loaders.groups` derives sessions from it."""

from collections.abc import Mapping
from typing import Any

from ...model.tables import PRESENCE
from ..files.header import plain
from ..files.options import ReadOptions
from ..files.rows import Rows
from ..files.table import Table
from .columns import fields, guilds
from .kind import Kind
from .layout import KindLayout

_KAGGLE = {"char", "level", "race", "charclass", "zone", "guild", "timestamp"}


class Sightings(KindLayout):
    shape = PRESENCE
    fields = fields(("time", "player", "zone"), ("guild", "level", "race", "class"))

    def places(self, table: Table, options: ReadOptions) -> dict[str, int]:
        if set(map(plain, table.header)) == _KAGGLE:
            table.notes.append("the Kaggle edition of WoWAH, so dates are month first")
            table.month_first = True
        return super().places(table, options)

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        return {
            "time": rows.time("time"),
            "player": rows.name("player"),
            "zone": rows.name("zone"),
            "guild": guilds(rows),
            "level": rows.whole_number("level"),
            "race": rows.text("race"),
            "class": rows.text("class"),
        }


KIND = Kind("presence", PRESENCE, ("player",), key=("time", "player"), layouts={"rows": Sightings})
