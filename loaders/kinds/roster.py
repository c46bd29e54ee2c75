"""Rosters: who is in which guild. `loaders.memberships` derives intervals from them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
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
from ..arrays import Ints, distinct, mask
from ..files import text
from ..files.header import Fields, plain
from ..files.options import ReadOptions
from ..files.rows import Rows
from ..files.spool import Spool
from ..files.synonyms import AT, compounds
from ..files.table import (
    ITEM,
    BadRow,
    Batch,
    RaggedError,
    Table,
    UnrecognisedError,
    batched,
    cell_text,
)
from ..spells import END
from . import spans
from .events import GUILD
from .kind import Kind, all_rows
from .layout import ChangeLog, KindLayout, to_frame
from .sample import Sample

_SPELL_NAMES = {
    "start": compounds("start started join joined entered", AT)
    + " datejoined from validfrom since membersince",
    "end": compounds("end ended left leave quit exit exited", AT)
    + " dateleft to validto until validuntil departed",
}
_STILL_THERE = r"(?i)^(|-|present|current|now|none|n/?a|infinity|[29]999-.*|[\d/.]{6}[29]999.*)$"

_JUDGED_ROWS = 500_000
_USE_CHANGES = "If it is a log of joins and departures, load it with --layout changes."


class _Roster(KindLayout):
    shape = ROSTER
    layout: str

    def choose(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        if self.names_have_dates and not {"time", "start"} & {*places, *self.mapping}:
            raise UnrecognisedError(f"{table.name} has no date in its name, as other files have.")
        return places

    def clean(self, rows: Rows, origin: int) -> dict[str, Any]:
        return {
            "time": rows.time("time"),
            "player": rows.name("player"),
            "guild": rows.name("guild") if self.layout == "groups" else self.guilds.read(rows),
            "layout": pa.repeat(self.layout, len(rows)),
            "origin": np.full(len(rows), origin, np.int32),
        }

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        advice = f" {_USE_CHANGES}" if self.layout == "members" else ""
        for _, rows in spool:
            if pc.count_distinct(rows["player"]).as_py() < len(rows):
                _refuse_two_guilds(to_frame(rows), names, advice)


def _refuse_two_guilds(rows: pd.DataFrame, names: Sequence[str], advice: str) -> None:
    departs = (rows["layout"] == "changes") & (rows["guild"] == NO_GUILD)
    rows = rows[~departs & (rows["layout"] != "departure")]
    rows = rows.drop_duplicates(["time", "player", "guild"])
    clashes = rows[rows.duplicated(["time", "player"], keep=False)]
    if len(pair := clashes.sort_values(["time", "player", "origin", "guild"])[:2]):
        time, player, layout = pair[["time", "player", "layout"]].iloc[0]
        files = " and ".join(dict.fromkeys(names[origin] for origin in pair["origin"]))
        guilds = (f"guild {name!r}" if name else "no guild" for name in pair["guild"])
        where = "two groups" if layout == "groups" else " and in ".join(guilds)
        where += "" if time == UNDATED else f" at {iso(time)}"
        raise InputError(
            f"{files}: player {player!r} is in {where}. A player has one guild at a time.{advice}"
        )


class Members(_Roster):
    """A row is a member or, if it has a start and an end, their spell in the guild."""

    layout = "members"
    fields = Fields(("player", "guild"), ("time", "start", "end"), synonyms=_SPELL_NAMES)
    dated_by_name = True

    def choose(self, table: Table, places: dict[str, int]) -> dict[str, int]:
        if "end" in places and "start" not in places:
            raise InputError(
                f"{table.name}: {table.header[places['end']]!r} is not used, but it ends a spell. "
                "Name the start with --map start=NAME, or do without it with --map end=-."
            )
        if "start" in self.mapping.keys() & places or "end" in places:
            table.notes.append("a row is a spell in a guild")
            return spans.only(places, ("start", "end"))
        return super().choose(table, spans.only(places, ("time",)))

    def review(self, sample: Sample) -> None:
        table, used = sample.table, sample.places.keys()
        for name in (name for name, values in sample.spare.items() if GUILD.share(values) > 0.5):
            raise InputError(f"{table.name} says join or leave in {name!r}. {_USE_CHANGES}")
        if "start" in used and "end" not in used:
            self.refuse(table, sample.times(), "end", "it holds times, and the spells have no end")
        elif not used & {"time", "start"}:
            remedy = "Name a snapshot's time with --map time=NAME, or a spell's start= and end="
            self.refuse(table, sample.times(), "time", "it holds times", remedy)

    def clean(self, rows: Rows, origin: int) -> dict[str, Any]:
        columns = super().clean(rows, origin)
        if "start" not in rows.places:
            return columns
        start, end = rows.time("start"), np.full(len(rows), FOREVER)
        if "end" in rows.places:
            lasting = rows["end"].matches(_STILL_THERE)
            end = np.where(lasting[rows["end"].codes], FOREVER, rows.time("end", unless=lasting))
        rows.refuse(end < start, rows.about("end", "is before the start"))
        rows.drop((end == start) | mask(pc.equal(columns["guild"], NO_GUILD)), "no time in a guild")
        return columns | {"time": start, "layout": pa.repeat("changes", len(rows)), "end": end}

    def store(self, spool: Spool, rows: pa.Table) -> tuple[Ints, Ints]:
        """A spell is kept as a join and, if it has ended, a departure."""
        start, _ = super().store(spool, rows)
        if "end" not in rows.column_names:
            return start, start
        if len(ended := rows.filter(pc.less(rows["end"], FOREVER))):
            own = {"time": ended["end"], "layout": pa.repeat("departure", len(ended))}
            super().store(spool, pa.table({x: ended[x] for x in ended.column_names} | own))
        return start, np.where(pc.less(rows["end"], FOREVER), rows["end"], start)

    def check(self, spool: Spool, names: Sequence[str]) -> None:
        if spells := [rows for _, rows in spool if "end" in rows.column_names]:
            _refuse_overlaps(pd.concat(map(to_frame, spells)).query("layout == 'changes'"), names)
        dated: list[pd.DataFrame] = []
        for day, rows in spool:
            if day != UNDATED and (len(dated) < 3 or sum(map(len, dated)) < _JUDGED_ROWS):
                dated.append(self.combine(rows.filter(pc.equal(rows["layout"], "members"))))
        if dated and _is_change_log(pd.concat(dated)):
            raise InputError(
                f"{names[0]} does not look like full snapshots: most players listed at one time "
                f"are missing at the next, and so would lose their guild. {_USE_CHANGES}"
            )
        super().check(spool, names)


def _refuse_overlaps(spells: pd.DataFrame, names: Sequence[str]) -> None:
    """A spell without an end lasts until the player's next, but one with an end must be over."""
    spells = distinct(spells.sort_values("end"), ["player", "time"])
    following = spells.groupby("player")["time"].shift(-1)
    cut_short = spells[(following < spells["end"]) & (spells["end"] < FOREVER)]
    for row in cut_short[:1].to_dict("records"):
        raise InputError(
            f"{names[row['origin']]}: player {row['player']!r} starts another spell before that in "
            f"{row['guild']!r} ends at {iso(int(row['end']))}. A player has one guild at a time."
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
    fields = Fields(("time", "player", "guild"), ("event",))
    vocabulary = GUILD
    needs_event = False

    def review(self, sample: Sample) -> None:
        ends = (name for name in sample.spare if plain(name) in Members.fields.names["end"])
        spells = "Load spells without --layout changes"
        self.refuse(sample.table, ends, "end", "it is named like a departure", spells)

    def clean(self, rows: Rows, origin: int) -> dict[str, Any]:
        # An event that changes no membership need not name a player, so it is dropped first.
        leaving = mask(pc.equal(GUILD.read(rows), END)) if "event" in rows.places else False
        columns = super().clean(rows, origin)
        in_guild = ~mask(pc.equal(columns["guild"], NO_GUILD))
        if "event" in rows.places:
            rows.refuse(~(leaving | in_guild), "a join names no guild")
        return columns | {"layout": pc.if_else(leaving & in_guild, "departure", self.layout)}


class Groups(_Roster):
    layout = "groups"
    fields = Fields(("player", "guild"), ("time",))
    dated_by_name = True

    def open(self, path: Path, options: ReadOptions) -> list[Table]:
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
    lines: dict[str, int] = {}
    broken = []
    for at, line in text.lines(path, options.encoding):
        cells = re.split(r"[,;\t]", line) if re.search(r"[,;\t]", line.strip()) else line.split()
        for member in () if text.is_comment(line) else (cell.strip().strip('"') for cell in cells):
            if member and lines.setdefault(member, at) != at:
                reason = f"player {member[:60]!r} is already on line {lines[member]}"
                broken.append(BadRow(at, reason, [member]))
    least = {lines[member]: member for member in sorted(lines, reverse=True)}
    columns = [pa.array(x, pa.string()) for x in (list(lines), map(least.get, lines.values()))]
    batches = [Batch(columns, np.fromiter(lines.values(), np.int64), broken)]
    return Table(str(path), "one guild a line", ["player", "guild"], batches.__iter__)


def _union(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The newer load wins for a player whom both name without a time."""
    restated = new.loc[new["time"] == UNDATED, "player"]
    return all_rows(old[(old["time"] != UNDATED) | ~old["player"].isin(restated)], new)


def _comparable(pairs: pd.DataFrame) -> pd.DataFrame:
    """Dated rows that clash are refused, and the others may differ."""
    return pairs[pairs["time"] == UNDATED].assign(layout=None)


def _refuse_clashes(old: pd.DataFrame, new: pd.DataFrame) -> None:
    """No load may put a player in another guild than an earlier one does at the same time."""
    both = pd.concat([new.assign(origin=0), old.assign(origin=1)])
    both = both[(both["time"] != UNDATED) & (both["layout"] != "groups")]
    advice = " Nothing was loaded. Add --replace if this corrects it."
    _refuse_two_guilds(both, ["This load", "an earlier one"], advice)


def _masked(rows: pd.DataFrame, forgotten: Forgotten) -> pd.DataFrame:
    """A guild without an id is kept under that of a member."""
    named = (rows["layout"] == "groups").to_numpy(bool) & forgotten.among(rows["guild"])
    digests = rows.loc[named, "guild"].map(forgotten.key.digest)
    return rows.assign(guild=rows["guild"].mask(named, digests)) if named.any() else rows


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
