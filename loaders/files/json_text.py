"""JSON Lines, and JSON documents: one object, an array of them, or several one after another.

Arrow's `read_json` parses the records that have the type of those before them, and `json.loads` the
others. DuckDB's `read_json` needs twice the time to see every key, and loses those that differ only
by letter case, as players' ids may.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as pj

from ...model.errors import InputError, LimitError
from ...model.limits import COLUMNS, DOCUMENT_LENGTH, EMPTY_CELLS, NESTING
from . import table, text
from .header import Fields, path_of, plain
from .options import ReadOptions
from .spool import SavedBatches
from .table import BadRow, Batch, Table, cell_text

_MAP_KEYS = 500
"""An inner object with more keys than this is a map: its keys are data, such as ids."""
_FIRST_RECORDS = 100
_NO_OBJECT = "not a JSON object"


def json_table(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    if _is_json_lines(path, options.encoding):
        return [_records(str(path), partial(text.blocks, path, options.encoding), options)]
    values, blocks = _split(path, options.encoding), list[tuple[int, str]]()
    while block := list(islice(values, table.BATCH_ROWS)):
        blocks.append((1 + len(blocks) * table.BATCH_ROWS, "\n".join(block)))
    found = _records(str(path), blocks.__iter__, options)
    found.format, found.unit = "JSON", "record" if "\n" in blocks[0][1] else table.ITEM
    return [found]


def _is_json_lines(path: Path, encoding: str) -> bool:
    try:
        head = [line for _, line in text.head(path, encoding, 10)]
    except LimitError:  # A long document on one line.
        return False
    if len(head) == 1 and text.suffix(path) == ".json" and head[0].lstrip().startswith("{"):
        return False
    objects = [_object(line) is not None for line in head]
    starts = head[0].lstrip().startswith(("[", "{"))
    return not starts or objects[0] or 2 * sum(objects) >= len(head)


def _split(path: Path, encoding: str) -> Iterator[str]:
    """The values in a document that are not arrays, each on one line."""
    with text.open_text(path, encoding) as file:
        document = file.read(DOCUMENT_LENGTH + 1)
    if len(document) > DOCUMENT_LENGTH:
        raise LimitError(
            f"{path} is a JSON document of over {DOCUMENT_LENGTH:,} characters, which is the "
            "limit. Save it as JSON Lines, with one object on each line."
        )
    decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[\s,\[\]\ufeff]*").match
    at = open_arrays = 0
    while between := gap(document, at):
        open_arrays += between[0].count("[") - between[0].count("]")
        if between.end() == len(document):
            break
        try:
            _, at = decode(document, between.end())
        except ValueError as error:
            raise InputError(f"{path} is cut short or is not valid JSON: {error}.") from None
        yield document[between.end() : at].replace("\n", " ")
    if open_arrays:
        raise InputError(f"{path} is cut short or is not valid JSON: its [ and ] do not pair up.")


def _object(line: str) -> dict[str, Any] | None:
    try:
        return value if isinstance(value := json.loads(line), dict) else None
    except ValueError:
        return None


def _records(
    name: str, blocks: Callable[[], Iterable[tuple[int, str]]], options: ReadOptions
) -> Table:
    """The table of JSON Lines that come in blocks, each with the number of its first line."""
    parser, types = Parser(name, options), list[pa.DataType]()
    while not types or types[0] != types[-1]:  # Earlier records must take a type that has widened.
        saved, types = SavedBatches(), []
        for batch in chain.from_iterable(parser.parse(*block) for block in blocks()):
            saved.add(batch)
            types.append(parser.type)
        if not parser.type.num_fields:
            error = table.UnrecognisedError if types else table.EmptyError
            raise error(f"{name} holds no JSON objects.")
    header = [""] if pa.types.is_map(parser.type) else parser.type.names
    kinds = [column.type for column in next(saved.batches()).columns]
    return Table(name, "JSON Lines", header, saved.batches, types=kinds)


class _Map(dict[str, Any]):
    """An object that is known to be a map."""


class Parser:
    """Turns JSON values into arrays, whose type widens to hold all that it has seen."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        paths = map(path_of, options.mapping.values())
        self._paths = [tuple(plain(key) for key in path if not key.isdecimal()) for path in paths]
        self._name, self._keys, self._quota = name, 0, EMPTY_CELLS
        self._typed, self.type = bool(options.sql), pa.null()

    def parse(self, first: int, block: str) -> Iterator[Batch]:
        lines = list(map(str.strip, block.split("\n")))
        numbers = first + np.flatnonzero(np.fromiter(map(bool, lines), bool))
        lines, self._quota = list(filter(None, lines)), self._quota + 20 * len(block)
        if len(lines) > _FIRST_RECORDS and self.type == pa.null():
            self.array(list(map(_object, lines[:_FIRST_RECORDS])))
        step = max(_FIRST_RECORDS, 10 * table.BATCH_CELLS // (self._keys + 1))
        for at in range(0, len(lines), step):
            own, places = lines[at : at + step], numbers[at : at + step]
            records = self._of_known_type(own) or self.array(list(map(_object, own)))
            bad = records.is_null().to_numpy(zero_copy_only=False)
            broken = [BadRow(int(places[x]), _NO_OBJECT, [own[x]]) for x in np.flatnonzero(bad)]
            records = records.drop_null()
            columns = records.flatten() if pa.types.is_struct(self.type) else [records]
            yield Batch(list(map(self._bool_text, columns)), places[~bad], broken)

    def _bool_text(self, column: pa.Array) -> pa.Array:
        """Booleans as `cell_text` spells them, unless a query needs their type."""
        spell = column.type == pa.bool_() and not self._typed
        return pc.if_else(column, "True", "False") if spell else column

    def _of_known_type(self, lines: list[str]) -> pa.Array | None:
        data = "\n".join(["", *lines]).encode()
        if pa.types.is_struct(self.type) and data.count(b"\n{") == len(lines):
            reading = pj.ReadOptions(use_threads=False, block_size=len(data) + 1)
            parsing = pj.ParseOptions(pa.schema(self.type), unexpected_field_behavior="error")
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
                found = pj.read_json(pa.BufferReader(data), reading, parsing)
                return found.to_batches()[0].to_struct_array() if len(found) == len(lines) else None
        return None

    def array(self, values: list[Any]) -> pa.Array:
        self._keys = 0
        found = self._array([_example(self.type), *values], (), 0)
        self.type = found.type
        return found[1:]

    def _array(self, values: list[Any], path: tuple[str, ...], depth: int) -> pa.Array:
        """A plain value among lists is a list of one, and among objects the value of every key."""
        if depth > NESTING:
            raise table.too_deep(self._name)
        types = set(map(type, values)) - {type(None)}
        if not types & {list, dict, _Map}:
            return _plain_array(values, types)
        nulls = pa.array([value is None for value in values])
        if list in types:
            lists = [x if type(x) is list else [] if x is None else [x] for x in values]
            items = self._array(list(chain.from_iterable(lists)), path, depth + 1)
            return pa.ListArray.from_arrays(np.cumsum([0, *map(len, lists)]), items, mask=nulls)
        objects = [value if isinstance(value, dict) else {} for value in values]
        keys = list(dict.fromkeys(chain.from_iterable(objects)))
        if _Map in types or self._is_map(path, keys):
            names = pa.array(map(_escaped, chain.from_iterable(objects)), pa.string())
            lists = self._array([list(x.values()) for x in objects], (*path, "value"), depth)
            return pa.MapArray.from_arrays(lists.offsets, names, lists.values, mask=nulls)
        if not keys:
            return _plain_array([None if x == {} else x for x in values], types - {dict})
        self._check_size(len(keys), len(values))
        members = {}
        for key in keys:
            own = [value.get(key) if type(value) is dict else value for value in values]
            members[_escaped(key)] = self._array(own, (*path, plain(key)), depth + 1)
        return pa.StructArray.from_arrays(members.values(), members, mask=nulls)

    def _is_map(self, path: tuple[str, ...], keys: list[str]) -> bool:
        """An object that `--map` takes for a map is one, however few its keys are."""
        asked = {key for x in self._paths for at, key in enumerate(x) if path[-at:] == x[:at]}
        if asked & {"key", "value"} - set(map(plain, keys)):
            return True
        return bool(path and keys) and (len(keys) > _MAP_KEYS or all(map(str.isdigit, keys)))

    def _check_size(self, keys: int, records: int) -> None:
        self._keys, self._quota = self._keys + keys, self._quota - keys * records
        if self._keys > COLUMNS:
            raise table.too_wide(self._name)
        if self._quota < 0:
            raise LimitError(
                f"{self._name} has {self._keys:,} keys or more, and each record few of them. If "
                "they are ids, write them as values."
            )


def _plain_array(values: list[Any], types: set[type]) -> pa.Array:
    """Text, unless one other type holds every value exactly."""
    if len(types) == 1 or types <= {int, float}:
        with suppress(pa.ArrowInvalid, OverflowError, UnicodeError):
            return pa.array(values, from_pandas=True)
    return pa.array([None if x is None else _escaped(cell_text(x)) for x in values], pa.string())


def _escaped(value: str) -> str:
    """JavaScript cuts text within a surrogate pair, which Arrow cannot hold."""
    return value.encode(errors="backslashreplace").decode()


def _example(kind: pa.DataType) -> Any:
    """A value that has this type."""
    if pa.types.is_map(kind):
        return _Map(key=_example(kind.item_type))
    if pa.types.is_struct(kind):
        return {each.name: _example(each.type) for each in kind}
    if pa.types.is_list(kind):
        return [_example(kind.value_type)]
    return {pa.string(): "", pa.int64(): 0, pa.float64(): 0.5, pa.bool_(): True}.get(kind)
