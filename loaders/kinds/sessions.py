"""Sessions: groups that the game logged itself. `loaders.session_log` derives the graph's."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError
from ...model.limits import GROUP_SIZE, SESSION_HOURS
from ...model.tables import SESSION_LOG
from ...model.time import HOUR
from ..arrays import Ints, changes, mask, ranks
from ..files.header import LEFT_OUT, Fields, plain, quoted
from ..files.rows import Rows
from ..files.spool import Spool
from ..files.synonyms import DATES
from ..files.table import Table
from ..files.trace import Trace
from ..session_log import IDLE, INSTANT, check_group_sizes, pair_joins
from ..spells import START, stretches
from . import spans
from .events import PARTY
from .kind import Kind
from .layout import ChangeLog, KindLayout, lone_events, to_frame
from .sample import Sample, is_id, named

_SINGLE = ("start", "end", "time")
_SIDE_NAMES = (
    "side team faction squad camp party fireteam alliance color colour radiant home "
    "win won winner victory result outcome placement"
)
_SIDE_VALUES = (
    r"(?i)(team\W?)?(red|blue|ct|t|home|away|radiant|dire|allies|axis|horde|alliance|attack\w*"
    r"|defen\w*)"
)
_SERIES = re.compile(r"(series|tournament)(id|name)?")
_NAME_IT = "Name the session with --map session=NAME, or make its id from columns with --sql."
_LENGTH_NAMES = "duration length elapsed second sec minute min playtime"


class _Sessions(KindLayout):
    shape = SESSION_LOG

    def choose(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        if self.activity:
            places.pop("activity", None)
        elif "activity" not in places and not self._trial:
            raise InputError(
                f"{table.name} has no activity column. Name one with --map activity=NAME, or give "
                "all rows the same with --activity NAME."
            )
        if "side" in places:
            side = table.header[places["side"]]
            table.notes.append(f"only players on the same {side!r} are tied")
        return places

    def review(self, sample: Sample) -> None:
        if "side" not in sample.places:
            because = "it divides the sessions, so opponents could count as team-mates"
            self.refuse(sample.table, _sides(sample), "side", because)

    def _columns(self, rows: Rows, session: pa.Array) -> dict[str, Any]:
        player = rows.name("player")
        given = pa.repeat(self.activity or "", len(rows))
        activity = rows.name("activity") if "activity" in rows.places else given
        side = rows.name("side", required=False) if "side" in rows.places else rows.text("side")
        side = pc.if_else(pc.equal(side, ""), None, side)
        names = {"session": session, "player": player, "activity": activity}
        return names | {"zone": rows.text("zone"), "side": side}

    @staticmethod
    def span(rows: pd.DataFrame | pa.Table) -> tuple[Ints, Ints]:
        return rows["start"].to_numpy(), rows["end"].to_numpy() - 1

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        self._activities: set[str] = set()
        for _, rows in spool:
            self._activities.update(pc.unique(rows["activity"]).to_pylist())
            if pc.max(pc.value_counts(rows["session"]).field("counts")).as_py() > GROUP_SIZE:
                check_group_sizes(to_frame(rows))

    def warnings(self, trace: Trace) -> list[str]:
        return case_warnings(self._activities, self._activities)


def case_warnings(new: Collection[str], known: Collection[str]) -> list[str]:
    """A warning if a new activity's name differs from a known one's only by letter case."""
    spellings: defaultdict[str, set[str]] = defaultdict(set)
    for name in {*known, *new}:
        spellings[name.casefold()].add(name)
    return [
        f"The activities {' and '.join(map(repr, sorted(names)))} differ only by letter case, and "
        "are one only within a session. Give them one name with --activity, or with --sql."
        for _, names in sorted(spellings.items())
        if len(names) > 1 and not names.isdisjoint(new)
    ][:3]


def _sides(sample: Sample) -> Iterator[str]:
    """The spare columns that divide most sessions: into equal parts, or else by a side's names."""
    session, player = (sample.text(sample.places[field]) for field in ("session", "player"))
    suspects = []
    for name, values in sample.spare.items():
        parts = player.groupby([session[values.index], values]).nunique().groupby(level=0)
        divided, spread = (parts.size() > 1) & (parts.min() > 1), parts.max() - parts.min()
        equal = (divided & (spread == 0)).mean()
        # Now and then a side is a player short.
        even = equal >= 0.5 and (divided & (spread <= 1)).mean() > 0.75
        by_name = named(name, _SIDE_NAMES) or values.str.fullmatch(_SIDE_VALUES).all()
        if even or (by_name and (parts.size() > 1).mean() >= 0.5):
            suspects.append((by_name, equal, name))
    yield from (name for *_, name in sorted(suspects, reverse=True))


def _session_numbers(rows: pd.DataFrame) -> tuple[int, ...] | None:
    """A number for each row's session. None if most rows are in what is really several sessions
    with one id: it stands empty for an hour, or a player returns to it after all have left."""
    key = ["activity", "session"]
    rows = rows.take(order := np.argsort(ranks(rows, [*key, "start"])))
    number = np.asarray(stretches(rows, key, IDLE), np.int64) - 1
    start, end, firsts = rows["start"].to_numpy(), rows["end"].to_numpy(), changes(number)

    def greatest(values: Ints) -> Ints:
        return np.maximum.reduceat(values, np.flatnonzero(firsts))

    def count(*columns: str) -> Ints:
        own = ranks(rows.assign(number=number), ["number", *columns])
        return np.bincount(number[np.unique(own, return_index=True)[1]])

    parts = count("player", "start", "side")
    hours = np.asarray(stretches(rows, key, HOUR), np.int64)
    returns = greatest(end) - start[firsts] > 1.5 * greatest(end - start)
    several = (greatest(hours) > hours[firsts]) | (parts > count("player", "start"))
    several |= returns & (parts > count("player"))
    numbers = pd.factorize(number[np.argsort(order)])[0]
    return None if 2 * several[number].sum() > len(rows) else tuple(numbers.tolist())


class SessionRows(_Sessions):
    """A row is one player's part in one session."""

    fields = Fields(
        ("session", "player", "start", "end"),
        ("activity", "zone", "side", "duration", "time"),
        instead=tuple(("session", "player", time) for time in _SINGLE),
    )

    def choose(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        single = max((time for time in _SINGLE if time in places), key=self.mapping.__contains__)
        pair = spans.best_pair(places, self.mapping)
        if not pair:
            others = {field: at for field, at in places.items() if field != "activity"}
            self.review_events(Sample(table, others), PARTY)
        places = super().choose(table, spans.only(places, pair or (single,)))
        self._unit = spans.duration_unit(table, places)
        self._single = None if pair else single
        if not pair:
            table.notes.append("a session has a single time, and counts as one minute")
        said = self.mapping.keys() & {"session", "event"}
        return places if said else self._with_best_session(table, places)

    def _with_best_session(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        """Of the columns that are named like a session, the one that the rows bear out."""
        others = set(places.values()) - {places["session"]}
        spare = {name: at for at, name in enumerate(table.header) if at not in others}
        known = self.fields.names["session"]
        choices = {x: places | {"session": at} for x, at in spare.items() if plain(x) in known}
        if len(choices) == 1 and tuple(table.header) in self._reviewed:
            return places
        rows = {name: self.cleaned(Sample(table, each, 1500)) for name, each in choices.items()}
        found = {name: _session_numbers(each) for name, each in rows.items()}
        valid = {name: each for name, each in found.items() if each is not None}
        shared = [name for name, each in valid.items() if len(set(each)) < len(each)] or list(valid)
        ours = [name for name in shared if plain(name) == "session"]
        best = ours or list(filter(is_id, shared)) or shared
        if len({valid[name] for name in best}) == 1:
            first = table.header[places["session"]]
            return choices[first if first in best else best[0]]
        doubt = "more than one could be the session"
        flaw = "the rows of one id lie hours apart or have a player twice, as a session's do not"
        names = quoted(best or list(choices))
        raise InputError(f"{table.name} has {names}, but {doubt if best else flaw}. {_NAME_IT}")

    def review(self, sample: Sample) -> None:
        super().review(sample)
        sessions, players = (sample.text(sample.places[x]) for x in ("session", "player"))
        player = sample.table.header[sample.places["player"]]
        vague = plain(player) in ("id", "name") and "player" not in self.mapping
        if vague and players.groupby(sessions).nunique().max() == 1:
            raise InputError(
                f"{sample.table.name}: no session has more than one {player!r}. Say which "
                "column is the player with --map player=NAME."
            )
        for name, ids in sample.spare.items() if "session" not in self.mapping else ():
            if _SERIES.fullmatch(plain(name)) and ids.groupby(sessions).nunique().median() > 1:
                raise InputError(f"{sample.table.name}: sessions span several {name!r}. {_NAME_IT}")
        said = self.mapping.keys() & {"time", "duration"} or LEFT_OUT in self.mapping.values()
        if self._single and not said:
            lengths = (name for name in sample.spare if named(name, _LENGTH_NAMES))
            self.refuse(sample.table, lengths, "duration", "it is named like a duration")
            other = "start" if self._single == "end" else "end"
            times = (name for name in sample.times() if plain(name) not in DATES)
            self.refuse(sample.table, times, other, f"it holds times, and there is no {other}")

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        columns = self._columns(rows, rows.name("session"))
        if self._single:
            start = rows.time(self._single)
            end = start + INSTANT
        else:
            start, end = spans.read_span(rows, self._unit, SESSION_HOURS * HOUR)
        return columns | {"start": start, "end": end, "event": pa.nulls(len(rows), pa.string())}


class Joins(_Sessions, ChangeLog):
    fields = Fields(("time", "session", "player"), ("event", "activity", "zone", "side"))
    vocabulary = PARTY
    note = "a player is in a session from a join to the next leave"

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        event, time = PARTY.read(rows), rows.time("time")
        session = rows.name("session", required=False)
        nameless = pc.and_(pc.equal(session, ""), pc.equal(event, START))
        rows.refuse(mask(nameless), "a join names no session")
        return self._columns(rows, session) | {"start": time, "end": time + 1, "event": event}

    def warnings(self, trace: Trace) -> list[str]:
        rule = "such a player counts as there until the session's last event, or from its first"
        return super().warnings(trace) + lone_events(trace, pair_joins, rule)


KIND = Kind(
    "sessions",
    SESSION_LOG,
    players=("player",),
    key=("session", "activity", "player", "start"),
    layouts={"rows": SessionRows, "changes": Joins},
    options=("activity", "stance"),
)
