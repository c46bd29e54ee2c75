"""The original WoWAH archive: one small file a sweep, each a Lua list of comma-separated strings.

There are 144 files a day, so those in one folder are parsed together, as one table.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import mask
from . import text
from .table import BadRow, Batch, Table

_FIELDS = {"time": 1, "player": 3, "guild": 4, "level": 5, "race": 6, "class": 7, "zone": 8}
_ROW = r'^\s*(\[\d+\]\s*=\s*)?"([^,"]*,){9}[^"]*"'
_FILLER = r"^\s*(Persist[ae]nt_Storage\s*=\s*)?\{?\s*$"
_FILES_AT_ONCE = 144
_FILE = 2**32
"""A row's number is its file's place times this, plus its line."""


def is_sweep(path: Path) -> bool:
    if path.suffix.lower() != ".txt":
        return False
    with path.open("rb") as file:
        return bool(re.match(rb"\W*Persist[ae]nt_Storage\s*=", file.read(64)))


def wowah_table(name: str, paths: Sequence[Path], encoding: str) -> Table:
    def batches() -> Iterator[Batch]:
        for first in range(0, len(paths), _FILES_AT_ONCE):
            lines, numbers, broken = list[str](), list[int](), []
            for place, path in enumerate(paths[first : first + _FILES_AT_ONCE], first):
                whole = "".join(block for _, block in text.blocks(path, encoding))
                listed, closed, _ = whole.partition("}")  # A `RoundInfo` table may follow.
                lines += (own := listed.replace("\\", "").split("\n"))
                numbers += range(place * _FILE + 1, place * _FILE + len(own) + 1)
                broken += [] if closed else [BadRow(numbers[-1], "the file is cut short", [])]
            is_row = mask(pc.match_substring_regex(texts := pa.array(lines), _ROW))
            odd = (at for at in np.flatnonzero(~is_row) if not re.match(_FILLER, lines[at]))
            broken += [
                BadRow(numbers[at], "not a row of a sweep", [lines[at].strip()]) for at in odd
            ]
            cells = pc.split_pattern(texts.filter(is_row), ",")
            columns = [pc.list_element(cells, at) for at in _FIELDS.values()]
            yield Batch(columns, np.array(numbers)[is_row], broken)

    def locate(number: int) -> tuple[str, int]:
        return str(paths[number // _FILE]), number % _FILE

    kind = f"WoWAH archive, {len(paths):,} sweep(s)"
    return Table(name, kind, list(_FIELDS), batches, date_order="month first", locate=locate)
