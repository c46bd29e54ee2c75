"""Rosters: who is in which guild. `loaders.memberships` derives intervals from them."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError
from ...model.identity import Forgotten
from ...model.tables import NO_GUILD, ROSTER
from ...model.time import FOREVER, UNDATED, iso
from ..files import text
from ..files.exports import date_in_name
from ..files.header import match
from ..files.options import ReadOptions
from ..files.rows import Rows, mask
from ..files.sources import list_inputs
from ..files.spool import Spool
from ..files.table import ITEM, BadRow, Record, Table, UnrecognisedError, batched, cell_text
from ..files.trace import Times, Trace
from ..sorting import distinct
from ..spells import END
from . import spans
from .columns import AT, RaggedError, fields, joined
from .events import GUILD
from .kind import Kind, all_rows
from .layout import ChangeLog, KindLayout, Sources, to_frame
from .sample import Sample, unused

_START = (
    joined("start started join joined entered", AT) + " datejoined from validfrom since membersince"
)
_END = (
    joined("end ended left leave quit exit exited", AT)
    + " dateleft to validto until validuntil departed"
)
_SPELL = fields(("start", "end"), start=_START, end=_END)
_STILL_THERE = r"(?i)^(|-|present|current|now|none|n/?a|infinity|[29]999-.*|[\d/.]{6}[29]999.*)$"

_JUDGED_ROWS = 500_000
_USE_CHANGES = "If it is a log of joins and departures, load it with --layout changes."


class _Roster(KindLayout):
    shape = ROSTER
    layout: str

    def clean(self, rows: Rows, origin: int) -> dict[str, Any]:
        return {
            "time": rows.time("time"),
            "player": rows.name("player"),
            "guild": rows.name("guild") if self.layout == "groups" else self.guilds.read(rows),
            "layout": pa.repeat(self.layout, len(rows)),
            "origin": np.full(len(rows), origin, np.int32),
        }

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        for _, rows in spool:
            _refuse_two_guilds(to_frame(rows), names, self.layout)


def _refuse_two_guilds(rows: pd.DataFrame, names: Sequence[str], layout: str) -> None:
    leaves = (rows["layout"] == "departure") | (rows["layout"] == "changes") & (
        rows["guild"] == NO_GUILD
    )
    rows = rows[~leaves].drop_duplicates(["time", "player", "guild"])
    clashes = rows[rows.duplicated(["time", "player"], keep=False)]
    if clashes.empty:
        return
    pair = distinct(clashes, ["time", "player", "guild"]).head(2)
    time, player = pair["time"].iloc[0], pair["player"].iloc[0]
    files = " and ".join(dict.fromkeys(names[origin] for origin in pair["origin"]))
    guilds = " and in ".join(f"guild {name!r}" if name else "no guild" for name in pair["guild"])
    raise InputError(
        f"{files}: player {player!r} is in {'two groups' if layout == 'groups' else guilds}"
        + ("" if time == UNDATED else f" at {iso(time)}")
        + ". A player has one guild at a time."
        + (f" {_USE_CHANGES}" if layout == "members" else "")
    )


class Members(_Roster):
    """A row is a member or, if it has a start and an end, their spell in the guild."""

    layout = "members"
    fields = fields(("player", "guild"), ("time", "start", "end"), start=_START, end=_END)
    dated_by_name = True

    def __init__(self, *options: Any) -> None:
        super().__init__(*options)
        self._spells: list[pa.Table] = []

    def choose(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        for name, values in Sample(table, places).spare.items():
            if 2 * len(GUILD.said_in(values.tolist(), surely=True)) > len(values):
                raise InputError(f"{table.name} says join or leave in {name!r}. {_USE_CHANGES}")
        if "end" in places and "start" not in places:
            spells = "Name the start with --map start=NAME"
            raise unused(table, table.header[places["end"]], "end", "it ends a spell", spells)
        if "start" in self.mapping.keys() & places or {"start", "end"} <= places.keys():
            for name in () if "end" in {*places, *self.mapping} else Sample(table, places).times():
                raise unused(table, name, "end", "it holds times, and the spells have no end")
            table.notes.append("a row is a spell in a guild")
            return spans.only(places, ("start", "end"))
        places = spans.only(places, ("time",))
        remedy = "Name a snapshot's time with --map time=NAME, or a spell's with start= and end="
        self.refuse_overlooked_times(table, places, remedy)
        return places

    def clean(self, rows: Rows, origin: int) -> dict[str, Any]:
        columns = super().clean(rows, origin)
        if "start" not in rows.places:
            return columns
        start, end = rows.time("start"), np.full(len(rows), FOREVER)
        if "end" in rows.places:
            lasting = rows["end"].matches(_STILL_THERE)[rows["end"].codes] & rows.kept
            rows.kept &= ~lasting  # Spares them the checks of a time.
            end = np.where(lasting, FOREVER, rows.time("end"))
            rows.kept |= lasting
        rows.refuse(end < start, rows.about("end", "is before the start"))
        rows.drop((end == start) | mask(pc.equal(columns["guild"], NO_GUILD)), "no time in a guild")
        return columns | {"time": start, "layout": pa.repeat("changes", len(rows)), "end": end}

    def span(self, rows: pa.Table) -> tuple[Times, Times]:
        start = rows["time"].to_numpy()
        end = rows["end"].to_numpy() if "end" in rows.column_names else start
        return start, np.where(end == FOREVER, start, end)

    def store(self, spool: Spool, rows: pa.Table, last: Times) -> None:
        """A spell is kept as a join and, if it has ended, a departure."""
        spool.add(rows, rows["time"].to_numpy())
        if "end" in rows.column_names:
            self._spells.append(rows)
            if len(ended := rows.filter(pc.less(rows["end"], FOREVER))):
                columns = dict(zip(ended.column_names, ended.columns, strict=True))
                columns |= {"time": ended["end"], "layout": pa.repeat("departure", len(ended))}
                spool.add(pa.table(columns), ended["end"].to_numpy())

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        if self._spells:
            _refuse_overlaps(to_frame(pa.concat_tables(self._spells)), names)
        dated: list[pd.DataFrame] = []
        for day, rows in spool:
            if day != UNDATED:
                dated.append(self.combine(rows).query("layout == 'members'"))
            if sum(map(len, dated)) > _JUDGED_ROWS and len(dated) > 2:
                break
        if dated and _is_change_log(pd.concat(dated)):
            raise InputError(
                f"{names[0]} does not look like full snapshots: most players listed at one time "
                f"are missing at the next, and so would lose their guild. {_USE_CHANGES}"
            )
        super().check(spool, names)


def _refuse_overlaps(spells: pd.DataFrame, names: Sequence[str]) -> None:
    """A spell without an end lasts until the player's next, but one with an end must be over."""
    spells = spells.sort_values(["player", "time", "end"]).drop_duplicates(["player", "time"])
    following = spells.groupby("player")["time"].shift(-1)
    for row in spells[(following < spells["end"]) & (spells["end"] < FOREVER)][:1].to_dict(
        "records"
    ):
        raise InputError(
            f"{names[row['origin']]}: player {row['player']!r} starts another spell before that in "
            f"{row['guild']!r} ends at {iso(row['end'])}. A player has one guild at a time."
        )


def _is_change_log(rows: pd.DataFrame) -> bool:
    """Snapshots keep restating memberships that have not changed, and a log does not."""
    rows = rows.assign(step=pd.factorize(rows["time"], sort=True)[0])
    last = rows["step"].max()
    earlier = rows[rows["step"] < last]
    pairs = earlier.assign(step=earlier["step"] + 1).merge(rows, on=["step", "player"])
    restated = (pairs["guild_x"] == pairs["guild_y"]).sum()
    return bool(len(pairs) < len(earlier) / 2 and restated < 0.2 * (rows["step"] > 0).sum())


class Changes(_Roster, ChangeLog):
    layout = "changes"
    fields = fields(("time", "player", "guild"), ("event",))
    vocabulary = GUILD
    needs_event = False

    def review(self, sample: Sample) -> None:
        names = list(sample.spare)
        if "end" not in self.mapping and (at := match(names, _SPELL, {}).get("end")) is not None:
            spells = "Load spells without --layout changes"
            raise unused(sample.table, names[at], "end", "it is named like a departure", spells)

    def clean(self, rows: Rows, origin: int) -> dict[str, Any]:
        columns = super().clean(rows, origin)
        guilds, leaving = columns["guild"], np.zeros(len(rows), bool)
        if "event" in rows.places:
            leaving = mask(pc.equal(GUILD.read(rows), END))
            rows.refuse(~leaving & mask(pc.equal(guilds, NO_GUILD)), "a join names no guild")
        departs = leaving & ~mask(pc.equal(guilds, NO_GUILD))
        return columns | {"layout": pc.if_else(departs, "departure", self.layout)}


class Groups(_Roster):
    layout = "groups"
    fields = fields(("player", "guild"), ("time",))
    dated_by_name = True

    @contextmanager
    def read(self, sources: Sources, options: ReadOptions) -> Iterator[Trace]:
        inputs, _ = list_inputs(sources)
        self._dated = any(date_in_name(path) for each in inputs for path in each.files)
        with super().read(sources, options) as trace:
            yield trace

    def open(self, path: Path, options: ReadOptions) -> list[Table]:
        if self._dated and not date_in_name(path):
            raise UnrecognisedError(
                f"{path} has no date in its name, as the other files have. --layout groups takes "
                "it from there, as in guilds-2009-12-01.txt."
            )
        starts = re.match(r'\s*(\{\s*"|\[\s*[\[{])', text.start(path, options.encoding))
        is_json = starts or text.suffix(path) == ".json"
        self.layout = "members" if is_json else "groups"  # The guilds in JSON have names.
        return [(_named_groups if is_json else _groups_table)(path, options)]


def _named_groups(path: Path, options: ReadOptions) -> Table:
    guilds = None
    with suppress(json.JSONDecodeError):
        guilds = json.loads("".join(block for _, block in text.blocks(path, options.encoding)))
    if not isinstance(guilds, dict) or not all(
        isinstance(members, list) and not any(isinstance(each, dict) for each in members)
        for members in guilds.values()
    ):
        raise RaggedError(
            f"{path} is not a JSON object with a list of ids for each guild. For other shapes, "
            "leave out --layout, and name the paths, as in --map guild=key --map player=value.name."
        )
    rows = [(cell_text(player), guild) for guild in guilds for player in guilds[guild]]
    header = ["player", "guild"]
    return Table(str(path), "JSON", header, lambda: batched(enumerate(rows, 1), header), ITEM)


def _groups_table(path: Path, options: ReadOptions) -> Table:
    """One guild a line, named after its least member."""
    header = ["player", "guild"]

    def records() -> Iterator[Record | BadRow]:
        seen: dict[str, int] = {}
        for at, line in text.lines(path, options.encoding):
            if text.is_comment(line):
                continue
            cells = re.split(r"[,;\t]" if re.search(r"[,;\t]", line.strip()) else r"\s", line)
            members = []
            for member in filter(None, (cell.strip().strip('"') for cell in cells)):
                if seen.setdefault(member, at) == at:
                    members.append(member)
                else:
                    reason = f"player {member[:60]!r} is already on line {seen[member]}"
                    yield BadRow(at, reason, [member])
            least = min(members, default="")
            yield from ((at, (member, least)) for member in members)

    return Table(str(path), "one guild a line", header, lambda: batched(records(), header))


def _union(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The newer load wins for a player whom both name without a time."""
    restated = new.loc[new["time"] == UNDATED, "player"]
    return all_rows(old[(old["time"] != UNDATED) | ~old["player"].isin(restated)], new)


def _comparable(pairs: pd.DataFrame) -> pd.DataFrame:
    """Dated rows that clash are refused, and the others may differ."""
    return pairs[pairs["time"] == UNDATED].assign(layout=None)


def _refuse_clashes(old: pd.DataFrame, new: pd.DataFrame) -> None:
    """No load may put a player in another guild than an earlier one does at the same time."""

    def placements(rows: pd.DataFrame) -> pd.DataFrame:
        joins = (rows["layout"] == "changes") & (rows["guild"] != NO_GUILD)
        return rows[(rows["time"] != UNDATED) & (joins | (rows["layout"] == "members"))]

    pairs = placements(new).merge(placements(old), on=["time", "player"], suffixes=("", "_was"))
    clashes = pairs.loc[
        pairs["guild"] != pairs["guild_was"], ["time", "player", "guild", "guild_was"]
    ]
    for time, player, *names in clashes.head(1).itertuples(index=False):
        now, before = (f"guild {name!r}" if name else "no guild" for name in names)
        raise InputError(
            f"Player {player!r} is in {now} at {iso(time)}, but an earlier load has them in "
            f"{before} then. Nothing was loaded. Add --replace if this corrects it."
        )


def _masked(rows: pd.DataFrame, forgotten: Forgotten) -> pd.DataFrame:
    """A guild without an id is kept under that of a member."""
    named = (rows["layout"] == "groups").to_numpy(bool) & forgotten.among(rows["guild"])
    if not named.any():
        return rows
    return rows.assign(guild=rows["guild"].mask(named, rows["guild"].map(forgotten.key.digest)))


KIND = Kind(
    "roster",
    ROSTER,
    players=("player",),
    key=("time", "player"),
    layouts={each.layout: each for each in (Members, Changes, Groups)},
    options=("no_guild",),
    union=_union,
    on_contradiction="The newer guild holds.",
    comparable=_comparable,
    check_against=_refuse_clashes,
    masked=_masked,
)
