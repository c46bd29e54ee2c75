"""Find a table's header, and match its names to the fields of one kind of data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...model.errors import InputError, LimitError, UsageError
from ...model.limits import COLUMNS
from .options import ReadOptions
from .table import Record, UnrecognisedError, is_blank
from .times import looks_like_time

LEFT_OUT = "-"
"""In `--columns`, a column to ignore. In `--map`, a field that the file is not to provide."""

_PLAYER = "player char character avatar user member"
_SYNONYMS = {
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


@dataclass(frozen=True)
class Fields:
    """The columns that one kind of data has."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    attributes: bool = False
    """Every other column is kept too."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.required + self.optional


@dataclass(frozen=True)
class Header:
    names: Sequence[str]
    line: int
    """The last line before the rows."""
    notes: Sequence[str] = ()


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column's name without its case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold()) or name.strip()


@lru_cache
def _spellings(field: str) -> dict[str, int]:
    """Each name that a field goes by, with its rank."""
    stems = _SYNONYMS.get(field, field).split()
    names = (stem + ending for stem in stems for ending in ("", "id", "name", "utc", "ms"))
    return {name: rank for rank, name in enumerate(names)}


def check_mapping(fields: Fields, mapping: Mapping[str, str]) -> None:
    unknown = [ours for ours in mapping if ours not in fields.names]
    if unknown and not fields.attributes:
        raise UsageError(
            f"--map takes OURS=THEIRS, and {unknown[0]!r} is not one of our columns here: "
            f"{', '.join(fields.names)}."
        )


def match(names: Sequence[str], fields: Fields, mapping: Mapping[str, str]) -> dict[str, int]:
    """The place of each field that the names provide."""
    keys = [plain(name) for name in names]
    places = {
        ours: names.index(theirs) if theirs in names else keys.index(plain(theirs))
        for ours, theirs in mapping.items()
        if theirs != LEFT_OUT and plain(theirs) in keys
    }
    free = {key: place for place, key in enumerate(keys) if place not in places.values()}
    for field in fields.names:
        spellings = _spellings(field)
        if field not in mapping and (found := free.keys() & spellings.keys()):
            places[field] = free.pop(min(found, key=spellings.__getitem__))
    return places


def require(
    source: str, names: Sequence[str], fields: Fields, mapping: Mapping[str, str]
) -> dict[str, int]:
    """`match`, for a header that must provide every required field exactly once."""
    if len(names) > COLUMNS:
        raise LimitError(f"{source} has over {COLUMNS:,} columns, which is the limit.")
    places = match(names, fields, mapping)
    listed = _listed(names)
    for ours, theirs in mapping.items():
        if ours not in places and theirs != LEFT_OUT:
            raise InputError(
                f"{source} has no column {theirs!r} for --map {ours}. It has {listed}."
            )
    if missing := [field for field in fields.required if field not in places]:
        raise (UnrecognisedError if 2 * len(missing) > len(fields.required) else InputError)(
            f"{source} has no {' or '.join(missing)} column. It has {listed}. Name the right one "
            f"with --map {missing[0]}=NAME or, if there is no header, name them all in order, as "
            f"in --columns {','.join(fields.required)}."
        )
    keys = [plain(name) for name in names]
    for field, place in places.items():
        rivals = [name for name, key in zip(names, keys, strict=True) if key == keys[place]]
        if len(rivals) > 1 and rivals.count(mapping.get(field, "")) != 1:
            raise InputError(
                f"{source} has {len(rivals)} columns named {rivals[0]!r}. Rename all but one."
            )
    return places


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20] if name) or "no named columns"


def find_header(sample: Sequence[Record], fields: Fields, options: ReadOptions) -> Header | None:
    """The line among the first that names every required field, below any title."""
    headers = [
        (line, [cell.strip() for cell in cells])
        for line, cells in sample
        if set(fields.required) <= set(match(cells, fields, options.mapping))
    ]
    if not headers:
        return None
    # A title may mention a field, but the real header fills more cells.
    line, names = max(headers, key=lambda header: sum(map(bool, header[1])))
    above = sum(at < line and not is_blank(cells) for at, cells in sample)
    notes = [f"skipped {above} line(s) above the header"] if above else []
    return Header(options.columns or names, line, notes)


def assume_header(
    source: str, sample: Sequence[Record], fields: Fields, options: ReadOptions, listing: bool
) -> Header:
    """The columns of a table in which `find_header` found none.

    They come from `--columns`, or else from the shape of the rows if it allows one reading only.
    A `listing` is a format that has no header by custom, such as an edge list.
    """
    comments = sample[0][0] - 1
    notes = [f"skipped {comments} line(s) above the rows"] if comments else []
    if options.columns:
        return Header(options.columns, comments, notes)
    rows = [cells for _, cells in sample if not is_blank(cells)]
    while rows and all(len(cells) > 1 and not cells[-1].strip() for cells in rows):
        rows = [cells[:-1] for cells in rows]
    if not options.mapping and (names := _names_by_shape(rows, fields, listing)):
        return Header(names, comments, [*notes, f"no header, so read as {','.join(names)}"])
    nearest = max(rows, key=lambda cells: len(match(cells, fields, options.mapping)), default=[])
    ragged = len({len(cells) for cells in rows}) > 1
    if "guild" in fields.required and ragged and not match(nearest, fields, options.mapping):
        raise UnrecognisedError(
            f"{source} has no header and lines of different lengths. If each line lists one "
            "guild's members, load it with --layout groups. Otherwise name the columns, as in "
            "--columns player,guild."
        )
    require(source, nearest, fields, options.mapping)
    raise AssertionError("find_header would have accepted this line")


def _names_by_shape(rows: Sequence[Sequence[str]], fields: Fields, listing: bool) -> list[str]:
    pair = [field for field in fields.required if field != "time"]
    if not rows or pair not in (["source", "target"], ["player", "guild"]):
        return []
    first = [cell.strip() for cell in rows[0]]
    alike = [cells for cells in rows if len(cells) == len(first)]
    if len(alike) < 0.8 * len(rows) or match(first, Fields(tuple(pair)), {}):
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
