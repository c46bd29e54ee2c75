"""Presence: who was online when, and in which zone. `loaders.groups` derives sessions from it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError
from ...model.tables import NO_GUILD, PRESENCE
from ...model.time import DAY
from ..arrays import Ints
from ..files.header import Fields, match, plain
from ..files.rows import Rows
from ..files.synonyms import DATES
from ..files.table import BATCH_ROWS, Table, UnrecognisedError
from ..files.trace import Trace
from ..spells import LONGEST, SPELL, START, pair_events
from . import spans
from .events import ONLINE
from .kind import Kind
from .layout import ChangeLog, KindLayout, lone_events
from .sample import Sample, map_flag

_KAGGLE = {"char", "level", "race", "charclass", "zone", "guild", "timestamp"}
_SESSION = Fields(("session",))
_TRAITS = ("guild", "level", "race", "class")


class _Presence(KindLayout):
    shape = PRESENCE

    def _columns(self, rows: Rows, time: Ints, zoned: bool = False) -> dict[str, Any]:
        return {
            "time": time,
            "player": rows.name("player"),
            "zone": rows.name("zone") if zoned else rows.text("zone"),
            "guild": self.guilds.read(rows),
            "level": rows.whole_number("level"),
            "race": rows.text("race"),
            "class": rows.text("class"),
            "event": pa.nulls(len(rows), pa.string()),
            "since": pa.nulls(len(rows), pa.int64()),
        }

    @staticmethod
    def span(rows: pd.DataFrame | pa.Table) -> tuple[Ints, Ints]:
        time, since = rows["time"].to_numpy(), pa.table({"since": rows["since"]})["since"]
        return pc.coalesce(since, pa.array(time)).to_numpy(), time


class Sightings(_Presence):
    """A row is a player in one sweep or, if it has a length, one of their spells online."""

    fields = Fields(
        ("time", "player", "zone"),
        (*_TRAITS, "start", "end", "duration"),
        instead=tuple(("player", *pair) for pair in spans.PAIRS),
    )

    def choose(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        if set(map(plain, table.header)) == _KAGGLE:
            table.notes.append("the Kaggle edition of WoWAH, so dates are month first")
            table.date_order = "month first"
        pair = spans.best_pair(places, self.mapping)
        if {"time", "zone"} <= places.keys() and not self.mapping.keys() & set(pair) - {"time"}:
            time = table.header[places["time"]]
            if not pair or "time" in pair or plain(time) not in DATES:
                if pair:
                    length = table.header[places[pair[1]]]
                    spells = f"If a row is a spell online, add {map_flag(pair[1], length)}"
                    self.refuse(table, [length], pair[1], "sightings have no length", spells)
                return spans.only(places, ("time",))
        places = spans.only(places, pair)
        self._unit = spans.duration_unit(table, places)
        table.notes.append("a row is a spell online")
        return places

    def review(self, sample: Sample) -> None:
        self.review_events(sample, ONLINE)
        because, groups = "it puts several players in one", "Use `guildgraph load sessions`"
        self.refuse(sample.table, _shared_sessions(sample), "session", because, groups)
        if _has_spells(sample.places) and "guild" in sample.places and "start" not in self.mapping:
            rows = self.cleaned(sample)
            dates = len(rows) and not (rows["since"].fillna(rows["time"]) % DAY).any()
            start = sample.table.header[sample.places.get("start", sample.places["player"])]
            if "zone" not in sample.places and (dates or "join" in plain(start)):
                raise InputError(
                    f"{sample.table.name} may hold spells in a guild, which `guildgraph load "
                    "roster` reads. If they are spells online, add --map start=NAME."
                )

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        if not _has_spells(rows.places):
            return self._columns(rows, rows.time("time"), zoned=True)
        start, end = spans.read_span(rows, self._unit, LONGEST, still_open=True)
        unfinished = end < 0
        return self._columns(rows, np.where(unfinished, start, end - 1)) | {
            "event": pc.if_else(unfinished, START, SPELL),
            "since": pa.array(start, mask=unfinished),
        }


def _has_spells(places: Mapping[str, int]) -> bool:
    return "end" in places or "duration" in places


def _shared_sessions(sample: Sample) -> Iterator[str]:
    """A spare column named like a session, whose ids hold several players, as logins' do not.

    Sightings may name an instance or a party, but then they go on seeing its players."""
    names = list(sample.spare)
    for name in map(names.__getitem__, match(names, _SESSION, {}).values()):
        whole, at = Sample(sample.table, sample.places, BATCH_ROWS), sample.table.header.index(name)
        sessions, players = map(whole.text, (at, sample.places["player"]))
        grouped = players.groupby(sessions[sessions != ""])
        seen_again = (grouped.size() > grouped.nunique()).mean() > 0.5
        if grouped.nunique().median() > 1 and (_has_spells(sample.places) or not seen_again):
            yield name


class Logins(_Presence, ChangeLog):
    fields = Fields(("time", "player"), ("event", "zone", *_TRAITS))
    vocabulary = ONLINE
    note = "a player is online from a login to the next logout"

    def choose(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        # One guild's log has the same columns.
        unsure = self._trial == "unasked" and "event" in places and "zone" not in places
        if unsure and not ONLINE.share(Sample(table, places).text(places["event"])):
            raise UnrecognisedError(f"{table.name} has no logins.")
        return places

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        event = ONLINE.read(rows)
        columns = self._columns(rows, rows.time("time"))
        # Logs often give a player's details at login only.
        unsaid = pc.and_(pc.equal(columns["guild"], NO_GUILD), pc.not_equal(event, START))
        return columns | {"event": event, "guild": pc.if_else(unsaid, None, columns["guild"])}

    def warnings(self, trace: Trace) -> list[str]:
        rule = "such a login counts as ten minutes online, and such a logout as none"
        return lone_events(trace, lambda rows: pair_events(rows, ["player"]), rule)


KIND = Kind(
    "presence",
    PRESENCE,
    players=("player",),
    key=("time", "player"),
    layouts={"rows": Sightings, "changes": Logins},
    options=("no_guild", "zones"),
)
