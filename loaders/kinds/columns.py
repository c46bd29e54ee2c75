"""The columns that the kinds of data share: their names, and how guilds are read."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ...model.tables import NO_GUILD
from ..files.header import Fields, match
from ..files.rows import Rows
from ..files.table import UnrecognisedError
from ..files.times import looks_like_time

_PLAYER = "player char character avatar user member"
SYNONYMS = {
    # Best first. Each also matches with an ending such as `id` or `name`.
    "time": "time timestamp datetime ts at eventtime unixtime epoch createdat sentat seenat "
    "snapshot date day",
    "player": f"{_PLAYER} node id name",
    "zone": "zone map location area instance",
    "guild": "guild clan alliance",
    "level": "level lvl",
    "race": "race",
    "class": "class charclass characterclass",
    "session": "session match run group game lobby instance",
    "activity": "activity activitytype type mode gamemode kind",
    "start": "start starttime startedat started startdate begin joined joinedat jointime from",
    "end": "end endtime endedat ended enddate finish stop left leftat leavetime to",
    "source": "source from sender src attacker seller fromplayer sourceplayer player1 node1",
    "target": "target to receiver recipient dst defender buyer toplayer targetplayer player2 node2",
    "count": "count weight",
    "event": "event action change eventtype type",
    "size": "size groupsize maxplayers",
}


def fields(
    required: tuple[str, ...], optional: tuple[str, ...] = (), attributes: bool = False
) -> Fields:
    def headerless(source: str, rows: list[list[str]], listing: bool) -> list[str]:
        names = _names_by_shape(rows, required, listing)
        ragged = len({len(cells) for cells in rows}) > 1
        named = any(match(cells, own, {}) for cells in rows)
        if "guild" in required and ragged and not (names or named):
            raise UnrecognisedError(
                f"{source} has no header and lines of different lengths. If each line lists one "
                "guild's members, load it with --layout groups. Otherwise name the columns, as in "
                "--columns player,guild."
            )
        return names

    graph = ("source", "target", "count") if "source" in required else ("player",)
    own = Fields(
        required, optional, attributes, SYNONYMS, ("time", "start", "end"), headerless, graph
    )
    return own


def _names_by_shape(
    rows: Sequence[Sequence[str]], required: Sequence[str], listing: bool
) -> list[str]:
    pair = [field for field in required if field != "time"]
    if not rows or pair not in (["source", "target"], ["player", "guild"]):
        return []
    first = [cell.strip() for cell in rows[0]]
    alike = [cells for cells in rows if len(cells) == len(first)]
    if len(alike) < 0.8 * len(rows) or match(first, Fields(tuple(pair), synonyms=SYNONYMS), {}):
        return []
    timed = [looks_like_time(cell) for cell in first]
    if len(first) == 2 and not any(timed):
        # Two words may be a header in names that we do not know. Two numbers are not.
        numbered = [all(cell.strip().isdigit() for cell in cells) for cells in alike]
        return pair if numbered[0] or (listing and not any(numbered)) else []
    if pair != ["source", "target"]:
        return []
    if timed == [True, False, False]:
        return ["time", *pair]
    if timed == [False, False, True]:
        return [*pair, "time"]
    if timed == [False, False, False] and listing and re.fullmatch(r"[\d.]+", first[2]):
        return [*pair, "count"]
    return []


def guilds(rows: Rows) -> pa.Array:
    if "guild" not in rows.places:
        return pa.nulls(len(rows), pa.string())
    column, names = rows["guild"], rows.name("guild", required=False)
    for word in column.values.filter(column.matches("^(NULL|null|None|nan|NaN)$")).to_pylist():
        rows.table.warnings.append(
            f"{word!r} is read as a guild's name; no guild is written as empty or -1"
        )
    return pc.if_else(pc.is_in(names, pa.array(["-1", "\\N"])), NO_GUILD, names)
