"""JSON Lines, and JSON documents: one object, an array of them, or several one after another.

Python decodes a few records, to learn their shape. Arrow then parses all that fit that shape, much
faster, and Python again takes the few around a record that does not.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from numpy.typing import NDArray

from ...model.errors import InputError, LimitError
from ...model.limits import DOCUMENT_LENGTH, EMPTY_CELLS
from . import text
from .header import Fields
from .options import ReadOptions
from .shapes import Shape, Tally
from .spool import SavedBatches
from .table import (
    BATCH_CELLS,
    BATCH_ROWS,
    ITEM,
    BadRow,
    Batch,
    EmptyError,
    Table,
    UnrecognisedError,
    one_array,
    too_deep,
    widened,
)

_FEW_RECORDS = 256
_PLAIN_KEY = re.compile(r"[\w -]+", re.ASCII)
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


@dataclass(frozen=True)
class _Records:
    """Records that each take one line of `data`."""

    data: bytes
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    numbers: NDArray[np.int64]

    @classmethod
    def of(cls, first: int, block: str) -> "_Records":
        data = block.encode()
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        starts = np.append(0, ends[:-1] + 1)
        filled = np.flatnonzero(ends > starts)
        return cls(data, starts[filled], ends[filled], first + filled)

    def lines(self) -> Iterator[tuple[int, str]]:
        for number, start, end in np.column_stack([self.numbers, self.starts, self.ends]).tolist():
            yield number, self.data[start:end].decode().strip()

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, part: slice) -> "_Records":
        return _Records(self.data, self.starts[part], self.ends[part], self.numbers[part])


def json_table(path: Path, fields: Fields, options: ReadOptions) -> list[Table]:
    by_line = _is_json_lines(path, options.encoding)
    parser = _Parser(str(path))
    while not parser.parse((text.blocks if by_line else _document_blocks)(path, options.encoding)):
        pass
    record = parser.shape.type
    if not record.num_fields:
        raise (UnrecognisedError if parser.count else EmptyError)(f"{path} holds no JSON objects.")

    def batches() -> Iterator[Batch]:
        for batch in parser.saved:
            columns = widened(batch.columns[0], record).flatten()  # Adds keys that appeared later.
            yield replace(batch, columns=columns if options.sql else list(map(_spelled, columns)))

    name, unit = ("JSON Lines", "line") if by_line else ("JSON", "record")
    if parser.count == 1 and text.suffix(path) == ".json":
        name, unit = "JSON", ITEM
    types = [each.type for each in record]
    return [Table(str(path), name, record.names, batches, unit=unit, types=types)]


def _spelled(column: pa.Array) -> pa.Array:
    """Booleans as `cell_text` spells them."""
    return pc.if_else(column, "True", "False") if column.type == pa.bool_() else column


def _is_json_lines(path: Path, encoding: str) -> bool:
    try:
        head = [line for _, line in text.head(path, encoding, 10)]
    except LimitError:  # A long document on one line.
        return False
    objects = [isinstance(_decoded(str(path), line), dict) for line in head]
    if objects[0] or 2 * sum(objects) >= len(objects):
        return True
    if head[0].lstrip().startswith(("[", "{")):
        return False
    if not any(objects):
        raise UnrecognisedError(f"{path} is not JSON.")
    return True


def _decoded(source: str, line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return None
    except RecursionError:
        raise too_deep(source) from None


def _document_blocks(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """A document's records as JSON Lines, in blocks that each have their first record's number."""
    with text.open_text(path, encoding) as file:
        document = file.read(DOCUMENT_LENGTH + 1)
    if len(document) > DOCUMENT_LENGTH:
        raise LimitError(
            f"{path} is a JSON document of over {DOCUMENT_LENGTH:,} characters, which is the "
            "limit. Save it as JSON Lines, with one object on each line."
        )
    records, first = _split(path, text.checked(path, encoding, 1, document)), 1
    while block := list(islice(records, BATCH_ROWS)):
        yield first, "\n".join(block) + "\n"
        first += len(block)


def _split(path: Path, document: str) -> Iterator[str]:
    """The values in a document that are not arrays, each on one line."""
    decode, at, open_arrays = json.JSONDecoder().raw_decode, 0, 0
    while between := _BETWEEN_RECORDS.match(document, at):
        open_arrays += between[0].count("[") - between[0].count("]")
        if between.end() == len(document):
            break
        try:
            _, at = decode(document, between.end())
        except RecursionError:
            raise too_deep(str(path)) from None
        except ValueError as error:
            raise InputError(f"{path} is cut short or is not valid JSON: {error}.") from None
        yield document[between.end() : at].replace("\n", " ")
    if open_arrays:
        raise InputError(f"{path} is cut short or is not valid JSON: its [ and ] do not pair up.")


class _Parser:
    def __init__(self, source: str) -> None:
        self._tally = Tally(source)
        self.shape = Shape(self._tally)

    def parse(self, blocks: Iterator[tuple[int, str]]) -> bool:
        """Fill `saved` with batches whose one column holds the records. If the shape changes in
        a way that outdates them, this only learns the rest of it, and returns False."""
        self.saved, self.count, self._outdated = SavedBatches(), 0, False
        self._begun, self._size = False, 0
        for block in blocks:
            records = _Records.of(*block)
            self.count += len(records)
            self._size += len(records.data)
            step = max(_FEW_RECORDS, BATCH_CELLS // max(self._tally.keys, 1))
            for at in range(0, len(records), step):
                batches = list(self._batches(records[at : at + step]))
                if not self._outdated:
                    self.saved.add(_joined(batches, self.shape.type))
        return not self._outdated

    def _batches(self, records: _Records) -> Iterator[Batch]:
        if self._tally.keys and (batch := self._parse_with_arrow(records)):
            self._begun = True
            yield batch
        elif len(records) <= _FEW_RECORDS:
            yield self._parse_with_python(records)
        else:
            middle = len(records) // 2 if self._tally.keys else _FEW_RECORDS
            yield from self._batches(records[:middle])
            yield from self._batches(records[middle:])

    def _parse_with_arrow(self, records: _Records) -> Batch | None:
        if (np.frombuffer(records.data, np.uint8)[records.starts] != ord("{")).any():
            return None
        data = pa.py_buffer(records.data)[records.starts[0] : records.ends[-1] + 1]
        # Arrow does not read 7 as text, so where a key also holds "7", quote its whole numbers.
        if keys := "|".join(filter(_PLAIN_KEY.fullmatch, self._tally.mixed)):
            pattern = rf'("(?:{keys})" *: *)(-?(?:0|[1-9]\d*))( *[,}}])'
            data = pc.replace_substring_regex(data.to_pybytes(), pattern, r'\1"\2"\3').as_buffer()
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            table = pyarrow.json.read_json(
                pa.BufferReader(data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                pyarrow.json.ParseOptions(
                    pa.schema(self.shape.type), unexpected_field_behavior="error"
                ),
            )
            if len(table) == len(records):
                return Batch([one_array(table.to_struct_array())], records.numbers)
        return None

    def _parse_with_python(self, records: _Records) -> Batch:
        objects, numbers, broken = [], [], []
        for number, line in records.lines():
            if isinstance(value := _decoded(self._tally.source, line), dict):
                objects.append(value)
                numbers.append(number)
            elif line:
                broken.append(BadRow(number, "not a JSON object", [line]))
        rebuilt = self._tally.rebuilt
        self.shape.add_all(objects)
        if self._tally.keys * self.count > EMPTY_CELLS + 20 * self._size:
            raise LimitError(
                f"{self._tally.source} has {self._tally.keys:,} keys or more, and each record few "
                "of them. If they are ids, write them as values."
            )
        self._outdated |= self._begun and self._tally.rebuilt != rebuilt
        self._begun = True
        rows = self.shape.array([] if self._outdated else objects)
        return Batch([rows], np.array(numbers, np.int64), broken)


def _joined(batches: list[Batch], record: pa.DataType) -> Batch:
    if len(batches) == 1:
        return batches[0]
    return Batch(
        [pa.concat_arrays([widened(batch.columns[0], record) for batch in batches])],
        np.concatenate([batch.lines for batch in batches]),
        [row for batch in batches for row in batch.broken],
    )
