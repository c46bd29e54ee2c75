"""JSON Lines, and JSON documents: one object, an array of them, or several one after another.

DuckDB parses the records to a structure that holds all of them. Its `read_json` would choose that
from a sample, and would respell ids that look like times or UUIDs.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError, LimitError
from ...model.limits import COLUMNS, DOCUMENT_LENGTH, EMPTY_CELLS, NESTING
from . import table, text
from .header import Fields, path_of, plain
from .options import ReadOptions
from .table import BadRow, Batch, Table, too_deep

_MAP_KEYS = 500
"""An inner object with more keys than this is a map: its keys are data, such as ids."""

_HALF_PAIR = re.compile(r"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\(ud[89a-f]\w\w)")
_OBJECT = "if(starts_with(line, '{') AND json_valid(line), line, NULL)"
_EXAMPLES = {"NULL": "null", "BOOLEAN": "true", "DOUBLE": "0.5", "VARCHAR": '""'}
_FEW_RECORDS = 100


def json_table(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    if _is_json_lines(path, options.encoding):
        return [records(str(path), partial(text.blocks, path, options.encoding), options)]
    values, blocks = _split(path, options.encoding), list[tuple[int, str]]()
    while block := list(islice(values, table.BATCH_ROWS)):
        blocks.append((1 + len(blocks) * table.BATCH_ROWS, "\n".join(block)))
    found = records(str(path), blocks.__iter__, options)
    found.format, found.unit = "JSON", "record" if "\n" in blocks[0][1] else table.ITEM
    return [found]


def _is_json_lines(path: Path, encoding: str) -> bool:
    try:
        head = [line for _, line in text.head(path, encoding, 10)]
    except LimitError:  # A long document on one line.
        return False
    objects = [_object(line) is not None for line in head]
    starts = head[0].lstrip().startswith(("[", "{"))
    if not (starts or any(objects)):
        raise table.UnrecognisedError(f"{path} is not JSON.")
    if len(head) == 1 and text.suffix(path) == ".json":
        return False
    return not starts or objects[0] or 2 * sum(objects) >= len(head)


def _split(path: Path, encoding: str) -> Iterator[str]:
    """The values in a document that are not arrays, each on one line."""
    with text.open_text(path, encoding) as file:
        document = file.read(DOCUMENT_LENGTH + 1).removeprefix("\ufeff")
    if len(document) > DOCUMENT_LENGTH:
        raise LimitError(
            f"{path} is a JSON document of over {DOCUMENT_LENGTH:,} characters, which is the "
            "limit. Save it as JSON Lines, with one object on each line."
        )
    decode, at, open_arrays = json.JSONDecoder().raw_decode, 0, 0
    while between := re.compile(r"[\s,\[\]\ufeff]*").match(document, at):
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


def records(
    name: str, blocks: Callable[[], Iterable[tuple[int, str]]], options: ReadOptions
) -> Table:
    """The table of JSON Lines that come in blocks, each with the number of its first line."""
    shape, count, size = _Shape(name, options), 0, 0
    for first, block in blocks():
        shape.add(_examples(lines := _lines(first, block), bool(options.sql)))
        count, size = count + len(lines), size + len(block)
    if not shape.root:
        error = table.UnrecognisedError if count else table.EmptyError
        raise error(f"{name} holds no JSON objects.")
    keyed, structure = isinstance(shape.root, tuple), json.dumps(shape.type(shape.root))
    if shape.keys > COLUMNS:
        raise table.too_wide(name)
    if shape.keys * count > EMPTY_CELLS + 20 * size:
        raise LimitError(
            f"{name} has {shape.keys:,} keys, and each record few of them. If they are ids, write "
            "them as values."
        )

    def batches() -> Iterator[Batch]:
        step = table.BATCH_CELLS // max(shape.keys, 1) + 1
        for whole in (_lines(*block) for block in blocks()):
            for lines in (whole[at : at + step] for at in range(0, len(whole), step)):
                values = _query(shape.fitted(lines), f"from_json({_OBJECT}, ?)", structure)
                bad = lines.filter(values.is_null()).to_pylist()
                broken = [BadRow(row["at"], "not a JSON object", [row["line"]]) for row in bad]
                numbers, values = lines["at"].filter(values.is_valid()), values.drop_null()
                columns = [values] if keyed else values.flatten()
                columns = columns if options.sql else list(map(_spelled, columns))
                yield Batch(columns, numbers.to_numpy(), broken)

    header = [""] if keyed else list(shape.root)
    found = table.with_first_kept(Table(name, "JSON Lines", header, batches))
    found.types = [column.type for column in next(found.batches()).columns]
    return found


def _examples(lines: pa.Table, exact: bool) -> list[Any]:
    """Records that have every shape that the lines have and, if `exact`, their longest numbers."""
    texts = lines["line"]
    long = exact and pc.any(pc.match_substring_regex(texts, r"\d{19}")).as_py()
    if len(lines) > _FEW_RECORDS and not long:
        for line in texts.filter(pc.greater(pc.binary_length(texts), 5000)).to_pylist():
            _object(line)  # Python refuses the endless nesting that would crash DuckDB 1.4.
        structures = _query(lines, f"DISTINCT json_structure({_OBJECT})").drop_null()
        found = "\n".join(structures.to_pylist())
        if '"JSON"' not in found:  # Else DuckDB does not say how a record's values differ.
            found = re.sub(r'(?<=[:\[])"([A-Z]+)"', lambda x: _EXAMPLES.get(x[1], "0"), found)
            texts = pa.array(found.split("\n"))
    return list(filter(None, map(_object, texts.to_pylist())))


def _object(line: str) -> dict[str, Any] | None:
    with suppress(ValueError):
        return value if isinstance(value := json.loads(line), dict) else None
    return None


def _spelled(column: pa.Array) -> pa.Array:
    """Booleans as `cell_text` spells them, and nulls alone, which DuckDB 1.4 gives as integers."""
    if column.type == pa.int32():
        return pa.nulls(len(column))
    return pc.if_else(column, "True", "False") if column.type == pa.bool_() else column


def _lines(first: int, block: str) -> pa.Table:
    # JavaScript cuts text within a surrogate pair, and Python writes a missing value as NaN.
    if "\\u" in block:
        block = _HALF_PAIR.sub(lambda found: found[1] or rf"\\{found[2]}", block)
    if "NaN" in block:
        block = re.sub(r"(?<=[:,\[]) *NaN(?= *[,}\]])", "null", block)
    lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([block]), "\n").flatten())
    numbered = pa.table({"at": np.arange(first, first + len(lines)), "line": lines})
    return numbered.filter(pc.not_equal(lines, ""))


@cache
def _duckdb() -> Any:
    import duckdb

    return duckdb.connect(config={"threads": 1, "enable_external_access": False})


def _query(lines: pa.Table, column: str, *parameters: str) -> pa.Array:
    import duckdb

    try:
        with _duckdb().cursor() as cursor:
            cursor.register("lines", lines)
            result = cursor.sql(f"SELECT {column} FROM lines", params=parameters)
            return table.one_array(pa.table(result)[0])
    except duckdb.Error as error:
        raise OSError(str(error)[:300]) from None


class _Shape:
    """What a file's records hold. An object is a dict, an array a list of one shape, a map a tuple
    of one shape, and a plain value the set of its types."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self._name, self._typed = name, bool(options.sql)
        paths = map(path_of, options.mapping.values())
        self._paths = [tuple(plain(key) for key in path if not key.isdecimal()) for path in paths]
        self._has_lone_items = False
        self.root: Any = set()
        self.keys = 0

    def add(self, examples: list[Any]) -> None:
        self.root = self._merged([self.root or None, *examples], (), 0)

    def _merged(self, values: list[Any], path: tuple[str, ...], depth: int) -> Any:
        """The shape of what stands in one place: JSON values, and any shape found before."""
        if depth > NESTING:
            raise too_deep(self._name)
        types = set(map(type, values)) - {type(None)}
        if not types & {list, tuple, dict, set}:
            long = int in types and any(abs(x) >= 2**63 for x in values if type(x) is int)
            return {str} if long else types
        values = [each for each in values if each is not None and each != set()]
        if list in types:
            self._has_lone_items |= not all(isinstance(each, list) for each in values)
            items = [item for each in values for item in _listed(each)]
            return [self._merged(items, path, depth + 1)]
        maps, members = [each[0] for each in values if isinstance(each, tuple)], defaultdict(list)
        for each in values:
            for key, item in each.items() if isinstance(each, dict) else ():
                members[key].append(item)
        if maps or (members and self._is_map(path, list(members))):
            items = [item for own in members.values() for item in own]
            return (self._merged(maps + items, (*path, "value"), depth + 1),)
        if members:
            alone = [each for each in values if not isinstance(each, dict)]
            self._has_lone_items |= bool(alone)
            named = filter(lambda pair: pair[0], members.items())
            return {
                key: self._merged(own + alone, (*path, plain(key)), depth + 1) for key, own in named
            }
        plain_values = [each for each in values if not isinstance(each, set | dict)]
        before = [each for each in values if isinstance(each, set)]
        return self._merged(plain_values, path, depth).union(*before)

    def _is_map(self, path: tuple[str, ...], keys: list[str]) -> bool:
        """An object that `--map` takes for a map is one, however few its keys are."""
        asked = {key for x in self._paths for at, key in enumerate(x) if path[-at:] == x[:at]}
        if asked & {"key", "value"} - set(map(plain, keys)):
            return True
        clash = len(set(map(str.lower, keys))) < len(keys)  # DuckDB's objects ignore case.
        if clash and not path:
            raise InputError(f"{self._name} has keys that differ only by letter case. Rename one.")
        return bool(path) and (clash or len(keys) > _MAP_KEYS or all(map(str.isdigit, keys)))

    def type(self, shape: Any) -> str:
        """DuckDB's name for the type. Numbers are read as their text, unless a query needs them."""
        if isinstance(shape, list):
            return f"{self.type(shape[0])}[]"
        if isinstance(shape, tuple):
            return f"MAP(VARCHAR, {self.type(shape[0])})"
        if shape and isinstance(shape, dict):
            self.keys += len(shape)
            quoted = {key.replace('"', '""'): self.type(each) for key, each in shape.items()}
            return "STRUCT({})".format(", ".join(f'"{key}" {kind}' for key, kind in quoted.items()))
        if self._typed and shape and shape <= {int, float}:
            return "DOUBLE" if float in shape else "BIGINT"
        return "BOOLEAN" if shape == {bool} else "VARCHAR" if shape else '"NULL"'

    def fitted(self, lines: pa.Table) -> pa.Table:
        """The lines with each value in the shape that others have in its place. One that stands
        for a list is its only item, and one that stands for an object is the value of every key."""

        def fit(value: Any, shape: Any) -> Any:
            if isinstance(shape, list) and value is not None:
                return [fit(item, shape[0]) for item in _listed(value)]
            if value and isinstance(shape, dict) and not isinstance(value, dict):
                value = dict.fromkeys(shape, value)
            if isinstance(value, dict) and isinstance(shape, dict | tuple):
                inner = shape.get if isinstance(shape, dict) else lambda key: shape[0]
                return {key: fit(item, inner(key)) for key, item in value.items()}
            return value

        def rewrite(line: str) -> str:
            return json.dumps(fit(value, self.root)) if (value := _object(line)) else line

        if not self._has_lone_items:
            return lines
        return pa.table({"line": pa.array(map(rewrite, lines["line"].to_pylist()), pa.string())})


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
