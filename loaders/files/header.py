"""Find a table's header, and match its names to the fields of one kind of data."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from statistics import mode

from ...model.errors import InputError
from ...model.limits import COLUMNS
from .options import ReadOptions
from .synonyms import SYNONYMS
from .table import RaggedError, Record, UnrecognisedError, is_blank, too_wide
from .times import looks_like_time

LEFT_OUT = "-"
"""In `--columns`, a column to ignore. In `--map`, a field that the file is not to provide."""

FILE_DATE = "filedate"
"""The column that holds the date in a file's name."""

_IDS = ("player", "guild", "session", "source", "target")
"""Of `game` and `game_id`, these take the id."""


@dataclass(frozen=True)
class Fields:
    """The columns that one kind of data has."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    attributes: bool = False
    """Every other column is kept too."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """In place of some of `SYNONYMS`."""
    instead: tuple[tuple[str, ...], ...] = ()
    """Other sets of fields that do in place of the required ones."""

    def missing(self, found: Collection[str]) -> list[str]:
        if any(set(others).issubset(found) for others in self.instead):
            return []
        return [ours for ours in self.required if ours not in found]

    @cached_property
    def names(self) -> dict[str, dict[str, int]]:
        """Each field, with the names that it goes by and their ranks. Its own comes first."""
        found, synonyms = {}, {**SYNONYMS, **self.synonyms}
        for ours in self.required + self.optional:
            ends = (*(("id", "") if ours in _IDS else ("", "id")), "name", "utc", "ms")
            names = [stem + end for stem in synonyms.get(ours, ours).split() for end in ends]
            found[ours] = {name: rank for rank, name in enumerate(dict.fromkeys([ours, *names]))}
        return found


@dataclass(frozen=True)
class Header:
    names: Sequence[str]
    line: int
    """The last line before the rows."""
    notes: list[str]


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column's name without its case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold()) or name.strip()


def path_of(name: str) -> tuple[str, ...]:
    """The keys in `attackers.id` or `attackers[0].id`."""
    return tuple(re.findall(r"[^.\[\]]+", name))


def match(names: Sequence[str], fields: Fields, mapping: Mapping[str, str]) -> dict[str, int]:
    """The place of each field that the names provide."""
    keys = list(map(plain, names))
    places = {
        ours: names.index(theirs) if theirs in names else keys.index(plain(theirs))
        for ours, theirs in mapping.items()
        if theirs != LEFT_OUT and plain(theirs) in keys
    }
    taken = set(places.values())
    free = {key: place for place, key in enumerate(keys) if place not in taken}
    for ours, spellings in fields.names.items():
        if ours not in mapping and (found := free.keys() & spellings.keys()):
            places[ours] = free.pop(min(found, key=spellings.__getitem__))
    return places


def competes(name: str, places: Mapping[str, int], fields: Fields) -> bool:
    """Whether a column of this name could take a field that another column already has."""
    return any(plain(name) in fields.names.get(ours, ()) for ours in places)


def require(
    source: str,
    names: Sequence[str],
    fields: Fields,
    mapping: Mapping[str, str],
    shown: Sequence[str] = (),
) -> dict[str, int]:
    """`match`, for a header that must provide every required field exactly once."""
    if len(names) > COLUMNS:
        raise too_wide(source)
    places = match(names, fields, mapping)
    listed = quoted(shown or names)
    for ours, theirs in mapping.items():
        if ours not in places and theirs != LEFT_OUT:
            says = f"{source} has no column {theirs!r} for --map {ours}. It has {listed}."
            if (outer := theirs.partition(".")[0]) != theirs and outer in names:
                says += f" If {outer!r} holds JSON as text, use --sql with its operator ->>."
            raise UnrecognisedError(says, listed, unlike=False)
    if missing := fields.missing(places):
        raise UnrecognisedError(
            f"{source} has no {' or '.join(missing)} column. It has {listed}. Name the right one "
            f"with --map {missing[0]}=NAME or, if there is no header, name them all in order, as "
            f"in --columns {','.join(fields.required)}. docs/recipes.md shows other shapes.",
            listed,
            unlike=2 * len(missing) > len(fields.required),
        )
    keys = [plain(name) for name in names]
    for ours, place in places.items():
        same = [name for name, key in zip(names, keys, strict=True) if key == keys[place]]
        if len(same) > 1 and same.count(mapping.get(ours, "")) != 1:
            raise InputError(f"{source} has {len(same)} columns named {same[0]!r}. Rename one.")
    return places


def quoted(names: Sequence[str]) -> str:
    named = [repr(name[:60]) for name in names if name] or ["no named columns"]
    return ", ".join(named[:40]) + (f" and {len(named) - 40:,} more" if named[40:] else "")


def find_header(sample: Sequence[Record], fields: Fields, options: ReadOptions) -> Header | None:
    """The line among the first that names every required field, below any title."""
    if sample and options.sql and not options.columns:
        found = _header_for_query(sample, fields, options.sql)
    else:
        found = [
            (line, cells)
            for line, cells in sample
            if not fields.missing(match([*cells, *options.partition], fields, options.mapping))
        ]
    headers = [(line, [cell.strip() for cell in cells]) for line, cells in found]
    if not headers:
        return None
    # A title may mention a field, but the real header fills more cells.
    line, names = max(headers, key=lambda header: sum(map(bool, header[1])))
    above = sum(at < line and not is_blank(cells) for at, cells in sample)
    notes = [f"skipped {above} line(s) above the header"] if above else []
    return Header(options.columns or names, line, notes)


def _header_for_query(sample: Sequence[Record], fields: Fields, query: str) -> list[Record]:
    """The line with most of the query's words and of the fields, if it could be a header."""
    unquoted = re.findall(r"""'[^']*'|"([^"]+)"|([^\W\d]\w*)""", query)
    words = {plain(marked or bare) for marked, bare in unquoted} - {""}
    width = mode(len(cells) for _, cells in sample)
    fullest = max(sum(map(bool, cells)) for _, cells in sample)
    full = [record for record in sample if 2 * sum(map(bool, record[1])) > fullest]
    candidates = [(line, cells) for line, cells in full if len(cells) >= width - 1]

    def named(record: Record) -> int:
        return len(words & set(map(plain, record[1]))) + len(match(record[1], fields, {}))

    best = max(candidates, key=named, default=None)
    if best is None or (re.search(r"(?i)\bcolumn\d+\b", query) and not named(best)):
        return []
    numeric = any(re.fullmatch(r"[-+\d][-+\d.,:/ TZ]*", cell.strip()) for cell in best[1])
    return [best] if named(best) or not numeric else []


def assume_header(
    source: str,
    sample: Sequence[Record],
    fields: Fields,
    options: ReadOptions,
    listing: bool = False,
) -> Header:
    """The columns of a table in which `find_header` found none. A `listing`, such as an edge list,
    is of a format that usually has none."""
    comments = sample[0][0] - 1
    notes = [f"skipped {comments} line(s) above the rows"] if comments else []
    if options.columns:
        return Header(options.columns, comments, notes)
    rows = [list(cells) for _, cells in sample if not is_blank(cells)]
    while rows and all(len(cells) > 1 and not cells[-1].strip() for cells in rows):
        rows = [cells[:-1] for cells in rows]
    if options.sql:
        numbered = [f"column{at}" for at in range(mode(map(len, rows or [[""]])))]
        return Header(numbered, comments, [*notes, "no header, so read as column0,column1,..."])
    names = _names_by_shape(rows, fields.required, listing)
    if names and not options.mapping:
        return Header(names, comments, [*notes, f"no header, so read as {','.join(names)}"])
    ragged = len({len(re.split(r"[,;\t]", ",".join(cells))) for cells in rows}) > 1
    named = names or any(match(cells, fields, {}) for cells in rows)
    if "guild" in fields.required and ragged and not named:
        raise RaggedError(
            f"{source} has no header and lines of different lengths. If each line lists one "
            "guild's members, load it with --layout groups. Otherwise name the columns, as in "
            "--columns player,guild."
        )
    lacks = [len(fields.missing(match(cells, fields, options.mapping))) for cells in rows]
    nearest = rows[lacks.index(min(lacks))] if rows else []
    require(source, [*nearest, *options.partition], fields, options.mapping)
    raise AssertionError("find_header would have accepted this line")


def _names_by_shape(rows: list[list[str]], required: Sequence[str], listing: bool) -> list[str]:
    pair = [field for field in required if field != "time"]
    first = [cell.strip() for cell in rows[0]] if rows else []
    alike = [cells for cells in rows if len(cells) == len(first)]
    if pair not in (["source", "target"], ["player", "guild"]) or len(alike) < 0.8 * len(rows):
        return []
    if match(first, Fields(tuple(pair)), {}):
        return []
    timed = [looks_like_time(cell) for cell in first]
    if len(first) == 2 and not any(timed):
        # Two words may be a header in names that we do not know. Two numbers are not.
        numbered = [all(cell.strip().isdigit() for cell in cells) for cells in alike]
        return pair if numbered[0] or (listing and not any(numbered)) else []
    if pair == ["source", "target"] and len(first) == 3:
        if sum(timed) == 1 and not timed[1]:
            return ["time", *pair] if timed[0] else [*pair, "time"]
        if not any(timed) and listing and re.fullmatch(r"[\d.]+", first[2]):
            return [*pair, "count"]
    return []
